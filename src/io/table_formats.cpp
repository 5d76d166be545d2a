#include "io/table_formats.hpp"

#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

void refuse_other_formats(const ByteSource& source) {
  const std::string_view start = source.window();
  if (start.starts_with("PK\x03\x04")) {
    refuse("{} is a zip archive, such as .xlsx or .npz. Save the table as CSV or .npy",
           source.name());
  }
  if (start.starts_with("PAR1\x15")) {
    refuse("{} is Parquet. Save it as CSV, or pass it as a data frame in Python", source.name());
  }
}

/// Whether the line is `opener`, then perhaps spaces, then its end or one of `followers`.
bool opens_with(std::string_view line, char opener, std::string_view followers) {
  if (!line.starts_with(opener)) return false;
  const std::string_view rest = trimmed(line.substr(1));
  return rest.empty() || followers.find(rest.front()) != std::string_view::npos;
}

}  // namespace

std::unique_ptr<TableReader> open_table(const std::filesystem::path& path, const FileFormat& format,
                                        const TableHints& hints) {
  auto source = std::make_unique<ByteSource>(path, hints.digest);
  source->fill_to(npy_magic.size());
  if (source->window().starts_with(npy_magic)) return open_npy(std::move(source));
  refuse_other_formats(*source);
  if (!format.encoding.empty()) source->decode_from(format.encoding);

  LineReader lines(std::move(source));
  while (lines.line_number() < format.skip_lines && lines.next()) {
  }
  std::optional<std::string_view> first;
  while ((first = lines.peek()) && trimmed(*first).empty()) lines.next();
  if (!first) refuse("{} is empty", lines.source().name());
  if (opens_with(trimmed(*first), '[', "{[")) {
    refuse("{} is a JSON array. Write JSON Lines, one object on each line (jq -c '.[]' does it)",
           lines.source().name());
  }
  if (opens_with(trimmed(*first), '{', "\"}")) return open_json_lines(std::move(lines), hints);
  return open_csv(std::move(lines), format, hints);
}

}  // namespace riskbound::detail
