#include "io/csv_sample.hpp"

#include <algorithm>
#include <map>

#include "io/csv_records.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

constexpr std::size_t most_records = 100;
constexpr std::size_t fewest_records = 8;
constexpr std::size_t enough_bytes = std::size_t{1} << 18U;
constexpr std::size_t most_bytes = std::size_t{1} << 27U;

CsvSample sample_with(LineReader& lines, char separator) {
  CsvSample sample{.separator = separator, .records = {}};
  CsvRecords records(lines, separator);
  std::vector<std::string_view> cells;
  std::map<std::size_t, std::size_t> widths;
  bool follows_blank = false;
  while (sample.records.size() < most_records &&
         lines.bytes_since_mark() <
             (sample.records.size() < fewest_records ? most_bytes : enough_bytes) &&
         records.next(cells) == CsvRecords::Status::record) {
    check_column_limit(fmt::format("{}, line {}", lines.source().name(), records.first_line()),
                       separator == ' ' ? 0 : cells.size());
    std::size_t filled = cells.size();
    while (filled > 0 && cells[filled - 1].empty()) --filled;
    if (filled > 0) {
      sample.records.push_back({{cells.begin(), cells.end()},
                                filled,
                                records.first_line(),
                                lines.line_number(),
                                follows_blank});
      ++widths[cells.size()];
    }
    follows_blank = filled == 0;
  }
  lines.rewind();
  for (const auto& [width, count] : widths) {
    if (count >= sample.support) std::tie(sample.width, sample.support) = std::pair{width, count};
  }
  return sample;
}

/// One name above numbers like 0,25 and 1: a single column, as a European spreadsheet saves it.
bool is_decimal_comma_column(const CsvSample& whole_lines) {
  const auto& records = whole_lines.records;
  const auto first_value = std::find_if(
      records.begin(), records.end(), [](const auto& record) { return is_value(record.cells[0]); });
  if (whole_lines.width != 1 || first_value == records.begin() || first_value == records.end() ||
      std::prev(first_value)->cells[0].find(',') != std::string::npos) {
    return false;
  }
  // Rows of 0,1 and 1,0 may as well be two columns under a short header.
  const auto is_pair_of_bits = [](const SampledRecord& record) {
    const std::string& cell = record.cells[0];
    return cell.size() == 3 && cell.find_first_not_of("01,") == std::string::npos;
  };
  return !std::all_of(first_value, records.end(), is_pair_of_bits) &&
         std::all_of(first_value, records.end(),
                     [](const SampledRecord& record) { return is_value(record.cells[0]); });
}

CsvSample sample_with_best_separator(LineReader& lines) {
  CsvSample best;
  // On a tie the earlier wins: commas also occur inside cells, as decimal marks.
  for (const char separator : {'\t', ';', '|', ','}) {
    CsvSample sample = sample_with(lines, separator);
    if (sample.width > 1 && sample.support > best.support) best = std::move(sample);
  }
  if (best.support > 0 && (best.separator != ',' || best.width > 2)) return best;
  if (CsvSample whole_lines = sample_with(lines, ';'); is_decimal_comma_column(whole_lines)) {
    return whole_lines;
  }
  if (best.support > 0) return best;
  CsvSample spaced = sample_with(lines, ' ');
  const bool numbers_apart =
      spaced.width > 1 && std::ranges::all_of(spaced.records.back().cells, is_value);
  return numbers_apart ? spaced : sample_with(lines, ',');
}

char parse_separator(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n0123456789") == 0) {
    refuse("--separator {} must be one character, such as ';', or the word tab", quote(text));
  }
  return text[0];
}

}  // namespace

bool is_value(std::string_view cell) {
  return is_missing(cell) || parse_number(cell, DecimalMark::point) || parse_boolean(cell);
}

CsvSample sample_csv(LineReader& lines, const std::string& separator) {
  std::string declared = separator;
  if (const auto line = lines.peek(); line && line->size() == 5 && line->starts_with("sep=")) {
    if (declared.empty()) declared = line->substr(4);
    lines.next();
  }
  lines.mark();
  CsvSample sample = declared.empty() ? sample_with_best_separator(lines)
                                      : sample_with(lines, parse_separator(declared));
  lines.unmark();
  return sample;
}

}  // namespace riskbound::detail
