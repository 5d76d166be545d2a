#include "io/votes/read_votes.hpp"

#include <cmath>
#include <limits>
#include <unordered_map>

#include "io/losses/loss_rows.hpp"
#include "io/losses/seen_ids.hpp"
#include "summaries/votes/plurality.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

/// Numbers for the labels of a table, the same for each spelling of one label. NaN if it is
/// missing.
class LabelNumbers {
 public:
  explicit LabelNumbers(const TableReader& table) : table_(&table) {}

  /// Numbers are compared only within a row, so between rows they may be forgotten.
  void start_row() {
    constexpr std::size_t most_kept = 100'000;
    if (numbers_.size() > most_kept) numbers_.clear();
  }

  double of(std::size_t column) {
    const std::string_view cell = table_->cell(column);
    if (cell.empty()) return missing;
    if (const auto known = numbers_.find(cell); known != numbers_.end()) return known->second;
    double number = missing;
    if (!is_missing(cell)) {
      std::string label = canonical_label(table_->text(column), table_->decimal_mark());
      number = numbers_.emplace(std::move(label), numbers_.size()).first->second;
    }
    numbers_.emplace(cell, number);
    return number;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  static constexpr double missing = std::numeric_limits<double>::quiet_NaN();

  const TableReader* table_;
  std::unordered_map<std::string, double, Hash, std::equal_to<>> numbers_;
};

ColumnRoles roles_of(const VoteFile& file) {
  if (file.label.empty()) refuse("give --label, the column of true labels");
  return {.label = file.label, .id = file.id, .ignore = file.ignore};
}

/// A tile of rows on its way to the counts.
class VoteRows {
 public:
  VoteRows(const LossRows& rows, const VoteFile& file)
      : rows_(&rows),
        table_(&rows.table()),
        label_column_(table_->column(file.label, "--label")),
        out_of_bag_(file.out_of_bag),
        numbers_(*table_),
        counter_(rows.value_columns().size(), out_of_bag_) {}

  void take_row() {
    check_id();
    numbers_.start_row();
    const std::string_view label = table_->cell(label_column_);
    labels_.push_back(numbers_.of(label_column_));
    for (const std::size_t column : rows_->value_columns()) {
      const std::string_view cell = table_->cell(column);
      predictions_.push_back(cell == label ? labels_.back() : numbers_.of(column));
      if (predictions_.back() != labels_.back()) check_other(column, label);
    }
    if (labels_.size() == VoteCounter::tile_rows) flush();
  }

  const VoteCounts& flush() {
    const std::size_t width = rows_->value_columns().size();
    static_cast<void>(  // Each cell has been checked.
        counter_.add_tile({Block::row_major(predictions_.data(), labels_.size(), width),
                           Block::row_major(labels_.data(), labels_.size(), 1)},
                          0));
    predictions_.clear();
    labels_.clear();
    return counter_.counts();
  }

  [[nodiscard]] const std::string& case_note() const { return case_note_; }

 private:
  void check_id() {
    const auto& column = rows_->id_column();
    if (!column || ids_.insert(rows_->key(*column))) return;
    table_->refuse_cell(
        *column, fmt::format("the id {} is repeated. Remove the copy or, if they are different "
                             "examples, give --ignore {}",
                             quote(table_->cell(*column)), quote(table_->columns()[*column])));
  }

  void check_other(std::size_t column, std::string_view label) {
    if (!out_of_bag_ && std::isnan(predictions_.back())) {
      table_->refuse_cell(
          column,
          "the prediction is missing. If that means that the voter trained on the "
          "row, give --out-of-bag. Otherwise fill it in, with any wrong label if it "
          "is unknown");
    }
    const std::string_view cell = table_->cell(column);
    if (cell.size() != label.size() || !case_note_.empty() || !equal_ignoring_case(cell, label))
      return;
    case_note_ = fmt::format(
        "{}: {} and the label {} differ only in letter case. Such predictions count as wrong.",
        table_->place(), quote(cell), quote(label));
  }

  const LossRows* rows_;
  const TableReader* table_;
  std::size_t label_column_;
  bool out_of_bag_;
  LabelNumbers numbers_;
  SeenIds ids_;
  VoteCounter counter_;
  std::vector<double> predictions_;
  std::vector<double> labels_;
  std::string case_note_;
};

}  // namespace

TableHints hints_for(const VoteFile& file) {
  return hints_for(roles_of(file), LossScale({.zero_one = true}));
}

VotesRead read_votes(TableReader& table, const VoteFile& file, const Execution& execution) {
  const LossScale scale({.zero_one = true});
  LossRows rows(table, roles_of(file), scale);
  VoteState summary(rows.value_names(), file.out_of_bag);
  VoteRows votes(rows, file);
  std::uint64_t count = 0;
  while (rows.next()) {
    votes.take_row();
    if (++count % VoteCounter::tile_rows == 0 && execution.progress) execution.progress(count);
  }
  std::vector<std::string> notes = rows.finish();
  if (!votes.case_note().empty()) notes.push_back(votes.case_note());
  summary.add_counts(votes.flush(), 0, count);
  return {std::move(summary), std::move(notes)};
}

void hold_votes(TableReader& table, const Weights& weights,
                const std::function<void(std::size_t)>& elect, const Execution& execution) {
  std::vector<std::uint64_t> ballots = to_ballots(weights.values);
  std::vector<std::size_t> columns;
  for (std::size_t voter = 0; voter < ballots.size(); ++voter) {
    if (ballots[voter] > 0) columns.push_back(table.column(weights.names[voter], "the vote"));
  }
  std::erase(ballots, 0);
  Plurality plurality(std::move(ballots));
  LabelNumbers numbers(table);
  std::vector<double> row(columns.size());
  for (std::uint64_t count = 1; table.next(); ++count) {
    numbers.start_row();
    for (std::size_t voter = 0; voter < row.size(); ++voter) {
      row[voter] = numbers.of(columns[voter]);
      if (!std::isnan(row[voter])) continue;
      table.refuse_cell(columns[voter],
                        "the prediction is missing, and the vote needs every voter");
    }
    elect(columns[plurality.winner(row)]);
    if (count % VoteCounter::tile_rows == 0 && execution.progress) execution.progress(count);
  }
}

}  // namespace riskbound::detail
