#pragma once

#include <string>
#include <vector>

#include <riskbound/certify.hpp>

namespace riskbound::test {

using Columns = std::vector<std::vector<double>>;

inline const SummaryOptions declared_zero_one{.loss = {.zero_one = true}};

/// The candidates are named "a", "b", ...
inline LossSummary summary_of(const Columns& columns, const SummaryOptions& options = {}) {
  std::vector<std::string> names;
  std::vector<double> values;
  for (const auto& column : columns) {
    names.emplace_back(1 + names.size() / 26, static_cast<char>('a' + names.size() % 26));
    values.insert(values.end(), column.begin(), column.end());
  }
  LossSummary summary(names, options);
  summary.add(Block::column_major(values.data(), columns.front().size(), columns.size()));
  return summary;
}

/// That many ones, then zeros.
inline std::vector<double> errors_in(std::size_t errors, std::size_t rows) {
  std::vector<double> column(errors, 1);
  column.resize(rows);
  return column;
}

}  // namespace riskbound::test
