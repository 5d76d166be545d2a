#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <riskbound/loss_files.hpp>

#include "io/table_reader.hpp"
#include "summaries/loss_scale.hpp"

namespace riskbound::detail {

/// What `open_table` should know of a table that these roles describe.
[[nodiscard]] TableHints hints_for(const ColumnRoles& roles, const LossScale& scale);

/// The rows of one table that pass `where`, seen through the roles of its columns.
class LossRows {
 public:
  LossRows(TableReader& table, const ColumnRoles& roles, const LossScale& scale);

  bool next();
  /// Some of the next rows at once, unchecked, where every cell is a loss and the format allows it.
  [[nodiscard]] std::optional<Block> next_block();
  /// Names the first value of the current block that the scale does not admit, if there is one.
  void check_block(const Block& block) const;

  /// The names of the columns that hold losses or predictions.
  [[nodiscard]] const std::vector<std::string>& value_names() const { return value_names_; }
  [[nodiscard]] const std::vector<std::size_t>& value_columns() const { return values_; }
  /// The loss or score in that one of them, which the scale admits.
  [[nodiscard]] double value(std::size_t index) {
    const std::size_t column = values_[index];
    if (label_) return compare_with_label(column);
    const double value = table_->number(column);
    if (!scale_->admits(value)) refuse_value(column, value, 0);
    return value;
  }

  [[nodiscard]] const std::optional<std::size_t>& id_column() const { return id_; }
  [[nodiscard]] const std::optional<std::size_t>& unit_column() const { return unit_; }
  [[nodiscard]] const std::optional<std::size_t>& candidate_column() const { return candidate_; }
  /// The cell as an id or a label, in one spelling.
  [[nodiscard]] std::string key(std::size_t column) const;
  [[nodiscard]] const TableReader& table() const { return *table_; }

  /// Call it after the last row. It gives the notes on this table.
  /// @throws InputError if there was no row, or the last one was a total.
  [[nodiscard]] std::vector<std::string> finish() const;

 private:
  struct Condition {
    std::size_t column;
    std::string value;
    std::set<std::string> others;  ///< The first few, for when no row matches.
  };

  struct TextColumn {
    std::size_t column;
    std::string first_cell;  ///< Its place and text, for when the column turns out to hold numbers.
  };

  /// Takes remarks, and one column of distinct text, out of the candidates.
  void set_text_aside(std::vector<bool>& taken);
  void check_text() const;
  void find_id(const ColumnRoles& roles, const std::vector<bool>& taken);
  void note_odd_name(const std::string& name);
  void find_values(const ColumnRoles& roles, std::vector<bool> taken);
  [[nodiscard]] bool passes();
  [[nodiscard]] double compare_with_label(std::size_t column);
  [[noreturn]] void refuse_value(std::size_t column, double value, std::size_t block_row) const;

  TableReader* table_;
  const LossScale* scale_;
  std::optional<std::size_t> label_, id_, unit_, candidate_;
  std::vector<Condition> conditions_;
  std::vector<TextColumn> text_columns_;
  std::vector<std::size_t> values_;
  std::vector<std::string> value_names_;
  std::vector<std::string> notes_;

  bool has_first_row_ = false;  ///< It was read ahead, and `next` has yet to give it.
  std::uint64_t rows_ = 0;
  std::string current_label_;
  bool case_noted_ = false;
  std::string units_row_;  ///< Where the first row is, while its label alone is no number.
  std::string total_row_;  ///< Where the current row is, if it is named like a total.
};

}  // namespace riskbound::detail
