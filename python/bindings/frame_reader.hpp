#pragma once

#include <memory>
#include <string>
#include <vector>

#include "convert.hpp"
#include "io/table_reader.hpp"

namespace riskbound::python {

/// The columns of a data frame, which the core then reads as it would a file's.
class Frame {
 public:
  /// Each column is a vector of numbers, or a list of str in which "" is a missing value.
  /// With no names, the table has no header.
  Frame(std::vector<std::string> names, const nb::list& columns);

  /// Needs no GIL. The frame must outlive the reader.
  [[nodiscard]] std::unique_ptr<detail::TableReader> open() const;

 private:
  class Reader;
  struct Column {
    Array owner;
    Block numbers;  ///< No columns, if the column is text.
    std::vector<std::string> texts;
  };

  std::vector<std::string> names_;
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

}  // namespace riskbound::python
