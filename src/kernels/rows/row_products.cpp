#include "kernels/rows/row_products.hpp"

#include <array>

namespace riskbound::detail {
namespace {

constexpr std::size_t lanes = 16;

/// The sum of term(0) ... term(size - 1), in an order that any vector width can follow.
template <class Term, class OnBlock>
[[gnu::always_inline]] inline double lane_sum(std::size_t size, Term term, OnBlock on_block) {
  double total = 0;
  std::size_t i = 0;
  if (size >= lanes) {
    std::array<double, lanes> sums{};
    for (; i + lanes <= size; i += lanes) {
      on_block(i);
      for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += term(i + lane);
    }
    for (const double sum : sums) total += sum;
  }
  for (; i < size; ++i) total += term(i);
  return total;
}

template <class T>
[[gnu::always_inline]] inline double sum_of_squares(const T* values, std::size_t size) {
  return lane_sum(
      size, [&](std::size_t i) { return double{values[i]} * values[i]; }, [](std::size_t) {});
}

// NOLINTBEGIN(bugprone-macro-parentheses): TARGET is an attribute.
#define RISKBOUND_ROW_PRODUCTS(Name, TARGET)                                                      \
  struct Name {                                                                                   \
    TARGET static double dot(const float* row, const double* weights, std::size_t size,           \
                             const float* upcoming) {                                             \
      return lane_sum(                                                                            \
          size, [&](std::size_t i) { return row[i] * weights[i]; },                               \
          [&](std::size_t i) { __builtin_prefetch(upcoming + i); });                              \
    }                                                                                             \
    TARGET static void add_scaled(const float* row, double factor, std::size_t size,              \
                                  double* sum) {                                                  \
      for (std::size_t i = 0; i < size; ++i) sum[i] += factor * row[i];                           \
    }                                                                                             \
    TARGET static double narrow(const double* values, double factor, std::size_t size,            \
                                float* row) {                                                     \
      for (std::size_t i = 0; i < size; ++i) row[i] = static_cast<float>(factor * values[i]);     \
      return sum_of_squares(row, size);                                                           \
    }                                                                                             \
    TARGET static double squared_length(const double* values, std::size_t size) {                 \
      return sum_of_squares(values, size);                                                        \
    }                                                                                             \
    TARGET static void shift_and_scale(double* values, const double* shift, const double* factor, \
                                       std::size_t size) {                                        \
      for (std::size_t i = 0; i < size; ++i) values[i] = (values[i] - shift[i]) * factor[i];      \
    }                                                                                             \
    static constexpr RowProducts table{dot, add_scaled, narrow, squared_length, shift_and_scale}; \
  }
// NOLINTEND(bugprone-macro-parentheses)

RISKBOUND_ROW_PRODUCTS(PortableRows, );
RISKBOUND_ROW_PRODUCTS(Avx2Rows, RISKBOUND_AVX2);
RISKBOUND_ROW_PRODUCTS(Avx512Rows, RISKBOUND_AVX512);

}  // namespace

RowProducts row_products(InstructionSet set) {
  if (set >= InstructionSet::avx512) return Avx512Rows::table;
  return set == InstructionSet::avx2 ? Avx2Rows::table : PortableRows::table;
}

}  // namespace riskbound::detail
