#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/line_reader.hpp"
#include "io/table_reader.hpp"

namespace riskbound::detail {

struct CsvLayout {
  char separator = ',';
  DecimalMark decimal_mark = DecimalMark::unknown;
  std::size_t width = 0;
  std::vector<std::string> header;  ///< Empty if there is none.
  std::uint64_t lines_before_rows = 0;
  std::vector<std::string> notes;
};

/// Works out the separator, the decimal mark, the title and the header from the first lines, and
/// leaves `lines` at the first row of values.
/// @throws InputError if they allow two readings.
[[nodiscard]] CsvLayout read_csv_layout(LineReader& lines, const FileFormat& format,
                                        const TableHints& hints);

}  // namespace riskbound::detail
