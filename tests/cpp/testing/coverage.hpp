#pragma once

#include <cmath>

namespace riskbound::test {

/// The most failures in that many trials that sampling error explains: three standard deviations.
inline double allowed_failures(int trials, double delta) {
  return trials * delta + 3 * std::sqrt(trials * delta * (1 - delta));
}

}  // namespace riskbound::test
