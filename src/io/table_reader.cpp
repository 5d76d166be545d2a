#include "io/table_reader.hpp"

#include <unordered_set>

#include "io/line_reader.hpp"
#include "support/limits.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {

bool names_rows(std::string_view column) {
  return is_any_of(column, {"id", "index"}) || column.starts_with("Unnamed: 0");
}

void check_column_limit(std::string_view place, std::size_t columns) {
  if (columns > limits::columns) {
    refuse("{}: over the limit of {} columns. One row should be one example", place,
           with_commas(limits::columns));
  }
}

void TableReader::set_header(std::vector<std::string> names) {
  check_column_limit(name_, names.size());
  has_header_ = true;
  has_index_ = names.size() > 1 && (names[0].empty() || names[0] == "Unnamed: 0");
  if (has_index_) names[0] = "(index)";
  std::unordered_set<std::string_view> seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!is_utf8(names[i])) refuse_encoding(fmt::format("{}, column {}", name_, quote(names[i])));
    if (names[i].empty()) refuse("{}: column {} has no name. Name it, or remove it", name_, i + 1);
    if (!seen.insert(names[i]).second) {
      refuse("{}: two columns are named {}. Give each its own name", name_, quote(names[i]));
    }
  }
  columns_ = std::move(names);
}

void TableReader::set_unnamed_columns(std::size_t count) {
  check_column_limit(name_, count);
  for (std::size_t i = 1; i <= count; ++i) columns_.push_back(fmt::format("column {}", i));
}

std::size_t TableReader::column(std::string_view name, std::string_view option) const {
  if (const auto found = find_name(columns_, name)) return *found;
  refuse("{} has no column {} for {}. Its columns are {}", name_, quote(name), option,
         quote_list(columns_));
}

std::vector<std::size_t> TableReader::columns_in(const std::vector<std::string>& lists,
                                                 std::string_view option) const {
  std::vector<std::size_t> found;
  for (const std::string& name : split_lists(lists, columns_))
    found.push_back(column(name, option));
  return found;
}

double TableReader::parse_cell(std::size_t column) const {
  const std::string_view text = cells_[column];
  if (const auto value = parse_number(text, decimal_mark_)) return *value;
  if (const auto truth = parse_boolean(text)) return *truth ? 1 : 0;
  if (is_missing(text)) {
    refuse_cell(column, fmt::format("the value is missing{}. No row can be left out: fill it in, "
                                    "with the worst value if it is unknown",
                                    text.empty() ? "" : " (" + quote(text) + ")"));
  }
  if (parse_number(text, DecimalMark::point)) {
    refuse_cell(column, quote(text) + " can be read in two ways. Give --decimal , or --decimal .");
  }
  if (text.ends_with('%')) {
    refuse_cell(column, quote(text) + " is a percentage. Save the column as plain numbers");
  }
  refuse_cell(column, quote(text) +
                          " is not a number. Correct it or, if the column holds no numbers, say "
                          "what it is (see --help)");
}

std::string_view TableReader::text(std::size_t column) const {
  const std::string_view text = cells_[column];
  if (text.empty()) refuse_cell(column, "the cell is empty. Fill it in");
  if (!is_utf8(text)) refuse_encoding(fmt::format("{}, {}", place(), quote(text)));
  return text;
}

void TableReader::refuse_cell(std::size_t column, std::string_view problem,
                              std::size_t block_row) const {
  refuse("{}, {}{}: {}{}", place(block_row), has_header_ ? "column " : "",
         has_header_ ? quote(columns_[column]) : columns_[column], problem, layout_advice());
}

}  // namespace riskbound::detail
