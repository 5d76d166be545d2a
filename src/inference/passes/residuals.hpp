#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "inference/passes/tiles.hpp"

/// The exact median of the absolute residuals, in a few passes and bounded memory.
namespace riskbound::detail::inference {

/// The sizes from `low` to `high` are sorted into bins by their bits, which order as they do.
struct ResidualWindow {
  double low = 0;
  double high = 0;
};

struct ResidualBins {
  struct Bin {
    std::uint64_t count = 0;
    double low = 0;
    double high = 0;

    void merge(const Bin& other);
  };
  std::vector<Bin> bins;

  void merge(const ResidualBins& other);
};

[[nodiscard]] ResidualBins bin_residuals(Tiles& tiles, const Coefficients& coefficients,
                                         ResidualWindow window);

/// Narrows the window, a pass at a time, onto the middle of `count` sizes.
[[nodiscard]] double median_by_passes(std::uint64_t count,
                                      const std::function<ResidualBins(ResidualWindow)>& pass);

}  // namespace riskbound::detail::inference
