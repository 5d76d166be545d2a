#pragma once

#include <functional>

namespace riskbound::detail {

/// Searches [low, high] for the least x with margin(x) >= 0, where `margin` is a rigorous lower
/// bound on an increasing function. The solver only proposes points: the result is one at which
/// the margin was seen to be non-negative, or else 1.
[[nodiscard]] double least_accepted(const std::function<double(double)>& margin, double low,
                                    double high);

/// Steps up from `proposal`, in growing steps, until `accepts` agrees or 1 is reached.
[[nodiscard]] double step_outward(const std::function<bool(double)>& accepts, double proposal);

}  // namespace riskbound::detail
