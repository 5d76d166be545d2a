#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/line_reader.hpp"
#include "io/table_reader.hpp"

namespace riskbound::detail {

struct SampledRecord {
  std::vector<std::string> cells;
  std::size_t filled = 0;  ///< The count of cells, less the empty ones at the end.
  std::uint64_t first_line = 0;
  std::uint64_t last_line = 0;
  bool follows_blank = false;
};

/// The first non-empty records of a file, under the separator that fits them best.
struct CsvSample {
  char separator = ',';
  std::vector<SampledRecord> records;
  std::size_t width = 0;    ///< The commonest count of cells.
  std::size_t support = 0;  ///< How many records have that count.
};

/// Reads ahead and comes back. It honours `separator` and a spreadsheet's "sep=" line.
[[nodiscard]] CsvSample sample_csv(LineReader& lines, const std::string& separator);

/// A number, a truth value or a missing value: anything but a name.
[[nodiscard]] bool is_value(std::string_view cell);

}  // namespace riskbound::detail
