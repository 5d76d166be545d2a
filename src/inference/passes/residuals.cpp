#include "inference/passes/residuals.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "support/refuse.hpp"

namespace riskbound::detail::inference {
namespace {

constexpr int bin_bits = 12;

/// The bin that holds the size of that rank, from 0, and its rank within the bin.
std::pair<ResidualBins::Bin, std::uint64_t> locate(const ResidualBins& found, std::uint64_t rank) {
  for (const ResidualBins::Bin& bin : found.bins) {
    if (rank < bin.count) return {bin, rank};
    rank -= bin.count;
  }
  refuse("the rows changed between two passes over them");
}

std::optional<double> size_at(const ResidualBins& found, std::uint64_t rank) {
  const auto [bin, within] = locate(found, rank);
  if (within == 0 || bin.low == bin.high) return bin.low;
  return within + 1 == bin.count ? std::optional(bin.high) : std::nullopt;
}

}  // namespace

void ResidualBins::Bin::merge(const Bin& other) {
  if (other.count == 0) return;
  low = count == 0 ? other.low : std::min(low, other.low);
  high = std::max(high, other.high);
  count += other.count;
}

void ResidualBins::merge(const ResidualBins& other) {
  bins.resize(std::max(bins.size(), other.bins.size()));
  for (std::size_t b = 0; b < other.bins.size(); ++b) bins[b].merge(other.bins[b]);
}

ResidualBins bin_residuals(Tiles& tiles, const Coefficients& coefficients, ResidualWindow window) {
  const auto low = std::bit_cast<std::uint64_t>(window.low);
  const std::uint64_t width = std::bit_cast<std::uint64_t>(window.high) - low;
  const int shift = std::max(static_cast<int>(std::bit_width(width)) - bin_bits, 0);
  ResidualBins result;
  result.bins.resize((width >> shift) + 1);
  PerRow<double> residuals;
  while (tiles.next()) {
    tiles.predict(coefficients, true, residuals);
    for (std::size_t i = 0; i < tiles.count(); ++i) {
      const double size = std::abs(residuals[i]);
      const std::uint64_t offset = std::bit_cast<std::uint64_t>(size) - low;
      if (offset <= width) result.bins[offset >> shift].merge({1, size, size});
    }
  }
  return result;
}

double median_by_passes(std::uint64_t count,
                        const std::function<ResidualBins(ResidualWindow)>& pass) {
  ResidualWindow window{0, HUGE_VAL};
  const std::uint64_t gap = 1 - count % 2;
  for (std::uint64_t rank = (count - 1) / 2;;) {
    const ResidualBins found = pass(window);
    const auto lower = size_at(found, rank);
    const auto upper = size_at(found, rank + gap);
    if (lower && upper) return (*lower + *upper) / 2;
    // Ranks in two bins would be at their ends, and known. So both are in this one.
    const auto [bin, within] = locate(found, rank);
    window = {bin.low, bin.high};
    rank = within;
  }
}

}  // namespace riskbound::detail::inference
