#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <riskbound/fit.hpp>

#include "io/table_reader.hpp"

namespace riskbound::detail {

/// Of one text column. More are nearly always names of rows, read by mistake.
inline constexpr std::size_t most_levels = 1000;

struct ColumnToRead {
  enum class Kind : std::uint8_t {
    either,  ///< As its first cell is. A mixture is refused, since it is often a typing error.
    numbers,
    levels
  };
  std::size_t index;
  Kind kind = Kind::either;
};

/// Columns of a table, held in memory.
struct HeldFeatures {
  std::vector<FeatureColumn> columns{};
  std::vector<double> values{};
  std::size_t rows = 0;
  FeatureColumn target{};
  std::vector<double> targets{};

  /// The columns are then known by their order.
  void forget_names() {
    for (FeatureColumn& column : columns) column.name.clear();
  }
  [[nodiscard]] FeatureTable table() const {
    return {Block::row_major(values.data(), rows, columns.size()), columns};
  }
  [[nodiscard]] FitTarget fit_target() const { return {targets, target.levels, target.name}; }
};

/// The columns that `roles` says nothing of, and whose names say that they name the rows. In a
/// table that is sorted by its target, a row's number would give the target away.
[[nodiscard]] std::vector<std::size_t> row_name_columns(const TableReader& reader,
                                                        const FitFile& roles,
                                                        std::optional<std::size_t> target);

/// The features that `roles` names or, by default, every column but the target, an index and those.
[[nodiscard]] std::vector<ColumnToRead> feature_columns(const TableReader& reader,
                                                        const FitFile& roles,
                                                        std::optional<std::size_t> target);

/// Reads the rest of the table. The target is read as labels unless it has a `range`.
/// @throws InputError, with its place, for a cell that is missing or of the wrong kind.
[[nodiscard]] HeldFeatures read_features(TableReader& reader,
                                         std::span<const ColumnToRead> features,
                                         std::optional<std::size_t> target,
                                         const std::optional<std::array<double, 2>>& range,
                                         const Execution& execution);

}  // namespace riskbound::detail
