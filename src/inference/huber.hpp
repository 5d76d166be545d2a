#pragma once

#include "inference/fitter.hpp"

namespace riskbound::detail::inference {

/// The threshold is this many scales, for 95% efficiency under normal errors.
inline constexpr double huber_tuning = 1.345;

/// From a least-squares fit, solves for the coefficients and the threshold together. Gives the
/// threshold, which is 0 if most rows lie exactly on the fit.
[[nodiscard]] double fit_huber(RegressionLoss& loss, Fitter& fitter);

}  // namespace riskbound::detail::inference
