#include "io/features/read_features.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "support/blocks.hpp"
#include "support/limits.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

using Kind = ColumnToRead::Kind;

/// True and False count as numbers, as they do in a data frame. Yes and no may have a maybe.
bool is_number_like(std::string_view cell, DecimalMark mark) {
  return parse_number(cell, mark) || parse_number(cell, DecimalMark::point) ||
         (parse_boolean(cell) && !is_any_of(cell, {"yes", "no"})) ||
         (cell.ends_with('%') && parse_number(trimmed(cell.substr(0, cell.size() - 1)), mark));
}

/// A level is the same whichever decimal mark its file has.
std::string level_key(std::string_view cell, DecimalMark mark) {
  std::string key = canonical_label(cell, mark);
  if (mark == DecimalMark::comma && key.find('.') == std::string::npos && parse_number(key, mark)) {
    std::ranges::replace(key, ',', '.');
  }
  return key;
}

/// Turns one column's cells into numbers, or into indices of levels.
class ColumnDecoder {
 public:
  ColumnDecoder(const TableReader& reader, ColumnToRead column, bool is_target)
      : reader_(&reader), column_(column), is_target_(is_target), kind_(column.kind) {}

  [[nodiscard]] bool takes_blocks() const { return is_target_ || kind_ != Kind::levels; }

  double from_row() {
    const std::string_view cell = reader_->cell(column_.index);
    if (kind_ == Kind::either) {
      kind_ = is_number_like(cell, reader_->decimal_mark()) ? Kind::numbers : Kind::levels;
      first_cell_ = cell;
    }
    if (kind_ == Kind::numbers) return finite(number_in(cell), 0);
    // Only a feature that is declared to hold levels may have one named NA.
    if (is_missing(cell) && (column_.kind == Kind::either || is_target_)) refuse_missing(0);
    return level_of(reader_->text(column_.index), 0);
  }

  double from_block(const Block& block, std::size_t row) {
    const double value = finite(value_at(block, row, column_.index), row);
    if (kind_ == Kind::levels) return level_of(number_text(block, row, column_.index), row);
    kind_ = Kind::numbers;
    return value;
  }

  [[nodiscard]] FeatureColumn description() const {
    return {reader_->columns()[column_.index], levels_};
  }

 private:
  [[nodiscard]] double number_in(std::string_view cell) const {
    try {
      return reader_->number(column_.index);
    } catch (const InputError&) {
      if (is_missing(cell)) refuse_missing(0);
      if (column_.kind == Kind::either && !is_number_like(cell, reader_->decimal_mark())) {
        refuse_mixture(cell);
      }
      throw;
    }
  }

  [[nodiscard]] double finite(double value, std::size_t row) const {
    if (std::isnan(value)) refuse_missing(row);
    if (std::isinf(value)) reader_->refuse_cell(column_.index, "the value is infinite", row);
    return value;
  }

  double level_of(std::string_view cell, std::size_t row) {
    const DecimalMark mark = reader_->decimal_mark();
    const std::string key = level_key(cell, mark);
    const auto [entry, is_new] = indices_.try_emplace(key, levels_.size());
    if (!is_new) return static_cast<double>(entry->second);
    if (column_.kind == Kind::either && is_number_like(cell, mark)) refuse_mixture(cell);
    if (levels_.size() == most_levels) {
      reader_->refuse_cell(
          column_.index,
          fmt::format("over the limit of {} different values. {}", with_commas(most_levels),
                      is_target_ ? "For a regression, give --range A B"
                                 : "If the column names the rows, leave it out with --ignore"),
          row);
    }
    const bool is_truth = is_target_ && is_any_of(cell, {"true", "false"});
    levels_.push_back(is_truth ? (key == "1" ? "True" : "False") : key);
    return static_cast<double>(entry->second);
  }

  [[noreturn]] void refuse_missing(std::size_t row) const {
    reader_->refuse_cell(column_.index,
                         is_target_
                             ? "the target is missing. No row can be left out: fill it in"
                             : "the value is missing. No row can be left out: fill it in by a "
                               "rule fixed beforehand, or fit without that column (--ignore)",
                         row);
  }

  [[noreturn]] void refuse_mixture(std::string_view cell) const {
    const std::string other = kind_ == Kind::levels ? "is a number, but the column's first cell, " +
                                                          quote(first_cell_) + ", is not"
                                                    : "is no number, but the cells above it are";
    reader_->refuse_cell(
        column_.index,
        fmt::format("{} {}. Correct one or, if the values name levels, give --categorical",
                    quote(cell), other));
  }

  const TableReader* reader_;
  ColumnToRead column_;
  bool is_target_;
  Kind kind_;
  std::string first_cell_;
  std::unordered_map<std::string, std::size_t> indices_;
  std::vector<std::string> levels_;
};

}  // namespace

std::vector<std::size_t> row_name_columns(const TableReader& reader, const FitFile& roles,
                                          std::optional<std::size_t> target) {
  std::vector<std::size_t> found;
  for (std::size_t c = 0; roles.features.empty() && c < reader.columns().size(); ++c) {
    if (names_rows(reader.columns()[c])) found.push_back(c);
  }
  for (const std::size_t c : reader.columns_in(roles.ignore, "--ignore")) std::erase(found, c);
  for (const std::size_t c : reader.columns_in(roles.categorical, "--categorical"))
    std::erase(found, c);
  if (target) std::erase(found, *target);
  return found;
}

std::vector<ColumnToRead> feature_columns(const TableReader& reader, const FitFile& roles,
                                          std::optional<std::size_t> target) {
  const std::size_t width = reader.columns().size();
  std::vector<std::size_t> order = reader.columns_in(roles.features, "--features");
  if (target && std::ranges::find(order, *target) != order.end()) {
    refuse("{} is the target, so it cannot be a feature", quote(reader.columns()[*target]));
  }
  for (std::size_t c = reader.has_index() ? 1 : 0; roles.features.empty() && c < width; ++c) {
    order.push_back(c);
  }
  std::vector<bool> is_spent(width);
  for (const std::size_t c : reader.columns_in(roles.ignore, "--ignore")) is_spent[c] = true;
  for (const std::size_t c : row_name_columns(reader, roles, target)) is_spent[c] = true;
  if (target) is_spent[*target] = true;
  std::vector<Kind> kinds(width, Kind::either);
  for (const std::size_t c : reader.columns_in(roles.categorical, "--categorical"))
    kinds[c] = Kind::levels;
  std::vector<ColumnToRead> columns;
  for (const std::size_t c : order) {
    if (!is_spent[c]) columns.push_back({c, kinds[c]});
    is_spent[c] = true;
  }
  if (columns.empty()) refuse("{} has no column left to be a feature", reader.name());
  return columns;
}

HeldFeatures read_features(TableReader& reader, std::span<const ColumnToRead> features,
                           std::optional<std::size_t> target,
                           const std::optional<std::array<double, 2>>& range,
                           const Execution& execution) {
  std::vector<ColumnDecoder> decoders;
  for (const ColumnToRead& column : features) decoders.emplace_back(reader, column, false);
  std::optional<ColumnDecoder> target_decoder;
  if (target) {
    target_decoder.emplace(reader, ColumnToRead{*target, range ? Kind::numbers : Kind::levels},
                           true);
  }
  HeldFeatures held;
  const auto add_row = [&](std::size_t block_row, const auto& decode) {
    for (ColumnDecoder& decoder : decoders) held.values.push_back(decode(decoder));
    if (target) held.targets.push_back(decode(*target_decoder));
    if (target && range &&
        (held.targets.back() < (*range)[0] || held.targets.back() > (*range)[1])) {
      reader.refuse_cell(*target,
                         fmt::format("{} is outside the declared --range {} {}",
                                     held.targets.back(), (*range)[0], (*range)[1]),
                         block_row);
    }
    if (held.values.size() > limits::held_bytes / sizeof(double)) {
      refuse("{}: over the limit of {} GiB for a table that is held in memory",
             reader.place(block_row), limits::held_bytes >> 30U);
    }
    if (++held.rows % 256 == 0 && execution.progress) execution.progress(held.rows);
  };
  for (;;) {
    const bool takes_blocks = std::ranges::all_of(decoders, &ColumnDecoder::takes_blocks);
    if (const auto block = takes_blocks ? reader.next_block() : std::nullopt) {
      for (std::size_t row = 0; row < block->rows; ++row) {
        add_row(row, [&](ColumnDecoder& decoder) { return decoder.from_block(*block, row); });
      }
    } else if (reader.next()) {
      add_row(0, [](ColumnDecoder& decoder) { return decoder.from_row(); });
    } else {
      break;
    }
  }
  for (const ColumnDecoder& decoder : decoders) held.columns.push_back(decoder.description());
  if (target) held.target = target_decoder->description();
  return held;
}

}  // namespace riskbound::detail
