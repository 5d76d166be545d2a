#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.hpp"

namespace riskbound::detail {

/// Splits lines into the trimmed cells of a record. A space as separator stands for any run of
/// them.
class CsvRecords {
 public:
  enum class Status : std::uint8_t { record, end, bad_quotes };

  CsvRecords(LineReader& lines, char separator) : lines_(&lines), separator_(separator) {}

  /// Reads one record, which spans lines where a quoted cell does. The cells last until the next
  /// call.
  Status next(std::vector<std::string_view>& cells);

  [[nodiscard]] std::uint64_t first_line() const { return first_line_; }
  /// Whether the record had quotes, which tells a missing value ("") from an empty line.
  [[nodiscard]] bool was_quoted() const { return was_quoted_; }

 private:
  void split_plain(std::string_view line, std::vector<std::string_view>& cells) const;
  Status split_quoted(std::string_view line, std::vector<std::string_view>& cells);

  LineReader* lines_;
  char separator_;
  std::uint64_t first_line_ = 0;
  bool was_quoted_ = false;
  std::string unquoted_;  ///< The cells of a quoted record, end to end.
  std::vector<std::size_t> cell_ends_;
  bool record_ended_ = false;
};

}  // namespace riskbound::detail
