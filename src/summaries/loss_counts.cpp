#include "summaries/loss_counts.hpp"

#include <algorithm>
#include <array>

#include "kernels/bits/bit_products.hpp"
#include "summaries/joint/joint_counts.hpp"
#include "support/blocks.hpp"

namespace riskbound::detail {
namespace {

/// Rows are counted in tiles small enough for the cache, and for a byte to hold a column's errors.
constexpr std::size_t tile_rows = 128;

/// Writes each value's error as a byte. False if some value is neither 0 nor 1.
template <class T>
bool to_errors(const T* values, std::ptrdiff_t stride, std::size_t count, bool score,
               std::uint8_t* errors) {
  const std::uint8_t flip = score ? 1 : 0;
  std::uint8_t stray = 0;
  const auto convert = [&](std::size_t i, T value) {
    const std::uint8_t one = value == 1 ? 1 : 0;
    stray |= static_cast<std::uint8_t>((value != 0 ? 1 : 0) ^ one);
    errors[i] = one ^ flip;
  };
  if (stride == 1) {  // Apart, so that it vectorises.
    for (std::size_t i = 0; i < count; ++i) convert(i, values[i]);
  } else {
    for (std::size_t i = 0; i < count; ++i)
      convert(i, values[static_cast<std::ptrdiff_t>(i) * stride]);
  }
  return stray == 0;
}

template <class T>
bool count_errors_by_row(const T* data, const Block& block, bool score, const CountPlan& plan,
                         LossCounts& counts) {
  const std::size_t width = block.columns;
  std::vector<std::uint8_t> scratch(3 * width);
  std::uint8_t* const row = scratch.data();
  std::uint8_t* const errors = row + width;
  std::uint8_t* const beyond = errors + width;
  for (std::size_t first = 0; first < block.rows; first += tile_rows) {
    std::fill(scratch.begin(), scratch.end(), 0);
    for (std::size_t r = first; r < std::min(first + tile_rows, block.rows); ++r) {
      if (!to_errors(data + offset_of(block, r, 0), block.column_stride, width, score, row))
        return false;
      for (std::size_t c = 0; c < width; ++c) errors[c] += row[c];
      if (!plan.baseline || row[*plan.baseline] != 0) continue;
      for (std::size_t c = 0; c < width; ++c) beyond[c] += row[c];
    }
    for (std::size_t c = 0; c < width; ++c) counts.errors[c] += errors[c];
    for (std::size_t c = 0; plan.baseline && c < width; ++c)
      counts.errors_beyond_baseline[c] += beyond[c];
  }
  return true;
}

template <class T>
bool count_errors_by_column(const T* data, const Block& block, bool score, const CountPlan& plan,
                            LossCounts& counts) {
  constexpr std::size_t run = 4096;
  std::array<std::uint8_t, run> column{};
  std::array<std::uint8_t, run> baseline{};
  for (std::size_t first = 0; first < block.rows; first += run) {
    const std::size_t rows = std::min(run, block.rows - first);
    const auto read = [&](std::size_t c, std::uint8_t* errors) {
      return to_errors(data + offset_of(block, first, c), block.row_stride, rows, score, errors);
    };
    if (plan.baseline && !read(*plan.baseline, baseline.data())) return false;
    for (std::size_t c = 0; c < block.columns; ++c) {
      if (!read(c, column.data())) return false;
      std::uint16_t errors = 0;
      for (std::size_t r = 0; r < rows; ++r) errors += column[r];
      counts.errors[c] += errors;
      if (!plan.baseline) continue;
      std::uint16_t beyond = 0;
      for (std::size_t r = 0; r < rows; ++r)
        beyond += static_cast<std::uint8_t>(column[r] > baseline[r]);
      counts.errors_beyond_baseline[c] += beyond;
    }
  }
  return true;
}

template <class T>
bool tally_losses(const T* data, const Block& block, const LossScale& scale, const CountPlan& plan,
                  LossCounts& counts) {
  // The baseline's rounding is taken back, so that a difference is never understated.
  constexpr auto rounding = static_cast<FixedLoss>(fixed_excess * 0x1p62);
  std::array<FixedLoss, tile_rows> column{};
  std::array<FixedLoss, tile_rows> baseline{};
  for (std::size_t first = 0; first < block.rows; first += tile_rows) {
    const std::size_t rows = std::min(tile_rows, block.rows - first);
    const auto read = [&](std::size_t c, FixedLoss* losses) {
      for (std::size_t r = 0; r < rows; ++r) {
        const auto value = static_cast<double>(data[offset_of(block, first + r, c)]);
        if (!scale.admits(value)) return false;
        losses[r] = scale.to_fixed(value);
      }
      return true;
    };
    if (plan.baseline && !read(*plan.baseline, baseline.data())) return false;
    for (FixedLoss& loss : baseline) loss -= std::min(loss, rounding);
    for (std::size_t c = 0; c < block.columns; ++c) {
      if (!read(c, column.data())) return false;
      for (std::size_t r = 0; r < rows; ++r) counts.losses[c].add(column[r]);
      for (std::size_t r = 0; plan.baseline && r < rows; ++r) {
        counts.differences[c].add((column[r] + fixed_one - baseline[r] + 1) / 2);
      }
    }
  }
  return true;
}

}  // namespace

LossCounts::LossCounts(const CountPlan& plan) {
  const std::size_t paired = plan.baseline ? plan.columns : 0;
  if (plan.zero_one) {
    errors.resize(plan.columns);
    errors_beyond_baseline.resize(paired);
  } else {
    losses.resize(plan.columns);
    differences.resize(paired);
    if (plan.joint.differences) centre_differences.resize(plan.columns + 1);
  }
  if (plan.joint.draws > 0) sign_sums.resize((plan.joint.draws + 1) * joint_columns(plan));
  if (plan.joint.pairs) pair_products.resize(pair_count(plan.columns));
  if (plan.joint.centre) {
    centre_sum.resize(1);
    centre_distances.resize(plan.columns);
  }
}

std::size_t LossCounts::bytes() const {
  return (errors.size() + sign_sums.size() + pair_products.size()) * sizeof(std::uint64_t) +
         (losses.size() + differences.size() + centre_differences.size()) * sizeof(Tally);
}

void LossCounts::merge(const LossCounts& other) {
  for_each([](auto& total, const auto& part) { total += part; }, *this, other);
}

bool count_losses(const Block& block, std::uint64_t first_row, const LossScale& scale,
                  const CountPlan& plan, LossCounts& counts) {
  const bool joint = !plan.joint.is_empty();
  if (joint && plan.zero_one)
    return count_packed(block, first_row, scale.type().score, plan, counts);
  constexpr std::size_t narrow = 16;
  const bool admitted = visit_elements(block, [&](const auto* data) {
    if (!plan.zero_one) return tally_losses(data, block, scale, plan, counts);
    const bool by_row =
        block.columns >= narrow && std::abs(block.column_stride) <= std::abs(block.row_stride);
    return by_row ? count_errors_by_row(data, block, scale.type().score, plan, counts)
                  : count_errors_by_column(data, block, scale.type().score, plan, counts);
  });
  if (admitted && joint) count_stepped(block, first_row, scale, plan, counts);
  return admitted;
}

}  // namespace riskbound::detail
