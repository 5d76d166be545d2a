// The parts of the columns that the user did not name.
#include <algorithm>

#include "io/csv_sample.hpp"
#include "io/losses/loss_rows.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

/// How surely a column names the examples; 0 if it does not. Beside --value no other column is a
/// candidate, so a looser name will do.
int id_rank(std::string_view name, bool beside_value) {
  if (equal_ignoring_case(name, "id")) return 4;
  if (beside_value && lowercase(name).ends_with("_id")) return 3;
  return names_rows(name) ? 2 : 0;
}

}  // namespace

// Other text stays an error: repeated words may be the units or the candidates of a long table.
void LossRows::set_text_aside(std::vector<bool>& taken) {
  const std::vector<std::string>& names = table_->columns();
  // Beside a label, any text may be a prediction.
  bool needs_id = !label_ && !id_ && !unit_ && std::ranges::none_of(names, names_rows);
  for (std::size_t column = table_->has_index() ? 1 : 0; column < names.size(); ++column) {
    const std::string_view cell = table_->cell(column);
    const bool is_remark = is_any_of(names[column], {"remarks", "remark", "notes", "note",
                                                     "comments", "comment", "description"});
    const bool is_text = !is_value(cell) || (is_remark && is_missing(cell));
    if (taken[column] || !is_text || !(is_remark || needs_id) || names.size() == 1) continue;
    taken[column] = true;
    text_columns_.push_back({column, fmt::format("{}, column {}: {}", table_->place(),
                                                 quote(names[column]), quote(cell))});
    notes_.push_back(fmt::format("{}: the column {} was taken {}.", table_->name(),
                                 quote(names[column]),
                                 is_remark ? "for remarks" : "to name the examples"));
    if (is_remark) continue;
    id_ = column;
    needs_id = false;
  }
}

void LossRows::find_id(const ColumnRoles& roles, const std::vector<bool>& taken) {
  const std::vector<std::string>& names = table_->columns();
  // A long table's index counts its rows, which are not its examples.
  int best_rank = table_->has_index() && !candidate_ ? 1 : 0;
  if (best_rank > 0) id_ = 0;
  for (std::size_t column = 0; names.size() > 1 && column < names.size(); ++column) {
    const int rank = id_rank(names[column], !roles.value.empty() && !candidate_);
    if (taken[column] || rank <= best_rank) continue;
    best_rank = rank;
    id_ = column;
  }
  if (best_rank > 1) {
    notes_.push_back(fmt::format("{}: the column {} was taken to name the examples.",
                                 table_->name(), quote(names[*id_])));
  } else if (!roles.value.empty() && !candidate_) {
    notes_.push_back(table_->name() +
                     ": each row counts as a new example. If examples repeat, give --unit.");
  }
}

void LossRows::note_odd_name(const std::string& name) {
  const auto note = [&](std::string_view advice) {
    notes_.push_back(fmt::format("{}: the column {} was read as a candidate's losses. {}",
                                 table_->name(), quote(name), advice));
  };
  if (is_any_of(name, {"label", "target", "y", "y_true", "truth"})) {
    note("If it is the true label, give --label.");
  } else if (!scale_->type().score &&
             is_any_of(name, {"correct", "is_correct", "acc", "accuracy", "score", "reward",
                              "exact_match", "passed"})) {
    note("If higher is better, give --score.");
  }
}

void LossRows::find_values(const ColumnRoles& roles, std::vector<bool> taken) {
  const std::vector<std::string>& names = table_->columns();
  if (!roles.value.empty()) {
    values_ = {table_->column(roles.value, "--value")};
    if (taken[values_[0]]) refuse("--value {} already plays another part", quote(roles.value));
    taken[values_[0]] = true;
  }
  if (!id_ && !unit_) find_id(roles, taken);
  for (std::size_t column = table_->has_index() ? 1 : 0;
       roles.value.empty() && column < names.size(); ++column) {
    if (!taken[column] && !(names.size() > 1 && names_rows(names[column])))
      values_.push_back(column);
  }
  for (const std::size_t column : values_) {
    value_names_.push_back(names[column]);
    if (!label_) note_odd_name(names[column]);
  }
  for (const std::size_t column : values_) {
    if (!has_first_row_ || label_ || !roles.where.empty()) break;
    const std::string_view cell = table_->cell(column);
    if (is_value(cell) || cell.ends_with('%')) continue;
    table_->refuse_cell(
        column, quote(cell) +
                    " is not a number. If the columns are predictions, give --label; if this one "
                    "holds no losses, name it with --id, --unit, --candidate or --ignore");
  }
  if (values_.empty()) refuse("{} has no column left for the losses", table_->name());
  if (candidate_ && values_.size() > 1) {
    refuse("{}: say with --value which of {} holds the loss", table_->name(),
           quote_list(value_names_));
  }
}

}  // namespace riskbound::detail
