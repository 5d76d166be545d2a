#pragma once

#include <cstddef>

#include "kernels/instruction_set.hpp"

namespace riskbound::detail {

/// Products of a row of floats with doubles, in double precision. Every instruction set adds in the
/// same order and fuses nothing, so all give the same bits.
struct RowProducts {
  /// Meanwhile `upcoming`, a row of the same size, is fetched into the cache.
  double (*dot)(const float* row, const double* weights, std::size_t size, const float* upcoming);
  /// sum += factor * row.
  void (*add_scaled)(const float* row, double factor, std::size_t size, double* sum);
  /// Sets row = factor * values, and returns the row's squared length after rounding.
  double (*narrow)(const double* values, double factor, std::size_t size, float* row);
  double (*squared_length)(const double* values, std::size_t size);
  /// values = (values - shift) * factor, entry by entry.
  void (*shift_and_scale)(double* values, const double* shift, const double* factor,
                          std::size_t size);
};

[[nodiscard]] RowProducts row_products(InstructionSet set = best_instruction_set());

}  // namespace riskbound::detail
