#include "io/losses/loss_rows.hpp"

#include <utility>

#include "io/csv_sample.hpp"
#include "support/blocks.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

std::pair<std::string, std::string> split_condition(std::string_view condition) {
  const std::size_t sign = condition.find('=');
  if (sign == std::string_view::npos) refuse("--where {} must be COLUMN=VALUE", quote(condition));
  return {std::string(trimmed(condition.substr(0, sign))),
          std::string(trimmed(condition.substr(sign + 1)))};
}

}  // namespace

TableHints hints_for(const ColumnRoles& roles, const LossScale& scale) {
  // Without its id a long table is refused, and the message must list every column.
  const bool lacks_id = !roles.candidate.empty() && roles.id.empty() && roles.unit.empty();
  TableHints hints{.only_named = !roles.value.empty() && !lacks_id,
                   .admits = [scale](double value) { return scale.admits(value); },
                   .digest = true};
  for (const std::string& name :
       {roles.label, roles.id, roles.candidate, roles.value, roles.unit}) {
    if (!name.empty()) hints.named.push_back(name);
  }
  for (const std::string& condition : roles.where)
    hints.named.push_back(split_condition(condition).first);
  return hints;
}

LossRows::LossRows(TableReader& table, const ColumnRoles& roles, const LossScale& scale)
    : table_(&table), scale_(&scale) {
  std::vector<bool> taken(table.columns().size());
  const auto take = [&](const std::string& name,
                        std::string_view option) -> std::optional<std::size_t> {
    if (name.empty()) return std::nullopt;
    const std::size_t column = table.column(name, option);
    taken[column] = true;
    return column;
  };
  label_ = take(roles.label, "--label");
  id_ = take(roles.id, "--id");
  unit_ = take(roles.unit, "--unit");
  candidate_ = take(roles.candidate, "--candidate");
  for (const std::size_t column : table.columns_in(roles.ignore, "--ignore")) taken[column] = true;
  for (const std::string& condition : roles.where) {
    const auto [name, value] = split_condition(condition);
    conditions_.push_back(
        {table.column(name, "--where"), canonical_label(value, DecimalMark::point), {}});
    taken[conditions_.back().column] = true;
  }
  has_first_row_ = table.next();
  if (has_first_row_ && !candidate_ && roles.value.empty()) set_text_aside(taken);
  find_values(roles, std::move(taken));
}

void LossRows::check_text() const {
  for (const TextColumn& text : text_columns_) {
    const std::string_view cell = table_->cell(text.column);
    if (is_missing(cell) || !is_value(cell)) continue;
    refuse(
        "{} is not a number, though other rows hold one. Correct it or, if the column holds no "
        "losses, name it with --id or --ignore",
        text.first_cell);
  }
}

std::string LossRows::key(std::size_t column) const {
  // As pandas and NumPy write a missing value. "NA" may be a country, and "null" a class.
  if (is_any_of(table_->cell(column), {"nan", "<na>", "nat"})) {
    table_->refuse_cell(column, "the value is missing. Fill it in");
  }
  return canonical_label(table_->text(column), table_->decimal_mark());
}

bool LossRows::passes() {
  constexpr std::size_t most_others = 8;
  for (Condition& condition : conditions_) {
    std::string found = canonical_label(table_->cell(condition.column), table_->decimal_mark());
    if (found == condition.value) continue;
    // Leaving such a row out would drop an example that the user meant.
    if (equal_ignoring_case(found, condition.value)) {
      table_->refuse_cell(
          condition.column,
          fmt::format("{} differs only in letter case from the {} of --where. Spell "
                      "them alike",
                      quote(found), quote(condition.value)));
    }
    if (condition.others.size() < most_others) condition.others.insert(std::move(found));
    return false;
  }
  return true;
}

bool LossRows::next() {
  while (std::exchange(has_first_row_, false) || table_->next()) {
    if (!passes()) continue;
    check_text();
    ++rows_;
    const bool is_total =
        id_ && is_any_of(table_->cell(*id_), {"total", "sum", "mean", "average", "avg"});
    total_row_ = is_total ? table_->place() : "";
    if (label_) {
      if (is_missing(table_->cell(*label_)))
        table_->refuse_cell(*label_, "the label is missing. Fill it in");
      current_label_ = key(*label_);
      if ((rows_ == 1 || !units_row_.empty()) && !is_value(current_label_)) {
        units_row_ = rows_ == 1 ? table_->place() : "";
      }
    }
    return true;
  }
  return false;
}

std::optional<Block> LossRows::next_block() {
  if (has_first_row_ || values_.size() != table_->columns().size()) return std::nullopt;
  const auto block = table_->next_block();
  if (block) rows_ += block->rows;
  return block;
}

void LossRows::check_block(const Block& block) const {
  for (std::size_t row = 0; row < block.rows; ++row) {
    for (std::size_t column = 0; column < block.columns; ++column) {
      const double value = value_at(block, row, column);
      if (!scale_->admits(value)) refuse_value(column, value, row);
    }
  }
}

void LossRows::refuse_value(std::size_t column, double value, std::size_t block_row) const {
  const bool may_be_id = column == 0 && !id_ && values_.size() > 1 && value == std::floor(value);
  table_->refuse_cell(
      column,
      scale_->complaint(value) + (may_be_id ? ". If the column names examples, give --id" : ""),
      block_row);
}

double LossRows::compare_with_label(std::size_t column) {
  const std::string_view cell = table_->cell(column);
  bool right = cell == current_label_;
  if (!right) {
    if (is_missing(cell)) {
      table_->refuse_cell(column,
                          "the prediction is missing. No row can be left out: fill it in, with "
                          "any wrong label if it is unknown");
    }
    right = key(column) == current_label_;
  }
  if (!right && !case_noted_ && equal_ignoring_case(cell, current_label_)) {
    case_noted_ = true;
    notes_.push_back(
        fmt::format("{}: {} and the label {} differ only in letter case. Such predictions "
                    "count as wrong.",
                    table_->place(), quote(cell), quote(current_label_)));
  }
  return right == scale_->type().score ? 1 : 0;
}

std::vector<std::string> LossRows::finish() const {
  for (const Condition& condition : conditions_) {
    if (rows_ > 0 || condition.others.empty()) continue;
    refuse("{}: no row meets --where. The column {} holds {}", table_->name(),
           quote(table_->columns()[condition.column]),
           quote_list(std::vector(condition.others.begin(), condition.others.end())));
  }
  if (rows_ == 0) refuse("{} has no rows of values", table_->name());
  if (!total_row_.empty())
    refuse("{}: the last row is named like a total. Remove it, or rename it", total_row_);
  constexpr std::uint64_t enough_numbers = 10;
  if (!units_row_.empty() && rows_ > enough_numbers) {
    refuse("{}: only this row's label is no number. If it holds units or remarks, remove it",
           units_row_);
  }
  std::vector<std::string> notes = table_->notes();
  notes.insert(notes.end(), notes_.begin(), notes_.end());
  return notes;
}

}  // namespace riskbound::detail
