#pragma once

#include <memory>
#include <string_view>

#include "io/line_reader.hpp"
#include "io/table_reader.hpp"

/// The readers among which `open_table` chooses.
namespace riskbound::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

[[nodiscard]] std::unique_ptr<TableReader> open_npy(std::unique_ptr<ByteSource> source);
[[nodiscard]] std::unique_ptr<TableReader> open_json_lines(LineReader lines,
                                                           const TableHints& hints);
[[nodiscard]] std::unique_ptr<TableReader> open_csv(LineReader lines, const FileFormat& format,
                                                    const TableHints& hints);

}  // namespace riskbound::detail
