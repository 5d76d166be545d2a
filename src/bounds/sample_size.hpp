#pragma once

#include <optional>

namespace riskbound::detail {

inline constexpr double most_planned_examples = 1e10;

/// The k for which `rate` is the double nearest k / n, as 0.07 is for 7 in 100; else ceil(n *
/// rate).
[[nodiscard]] double errors_at(double n, double rate);

/// The least n at which the binomial tail at `errors_at(n, rate)` certifies `target`, where `level`
/// is ln(1 / delta); nothing if that is past the limit.
[[nodiscard]] std::optional<double> least_binomial_size(double rate, double target, double level);

}  // namespace riskbound::detail
