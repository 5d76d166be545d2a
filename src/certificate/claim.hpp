#pragma once

#include <string>
#include <string_view>

#include "support/record.hpp"

namespace riskbound::detail {

/// The affine map from a theorem's [0, 1] to the user's units. If it falls, as for a score, an
/// upper bound becomes a lower one.
struct Scale {
  double at_zero = 0;
  double at_one = 1;

  [[nodiscard]] bool falls() const { return at_one < at_zero; }
  /// Rounded so as to weaken the claim.
  [[nodiscard]] double bound(double unit_bound) const;
  [[nodiscard]] double value(double unit) const { return at_zero + (at_one - at_zero) * unit; }
};

/// One inequality of a certificate.
struct Claim {
  std::string quantity{};  ///< For programs: "risk", "score", "excess_risk", ...
  std::string subject{};   ///< For people: "the true error rate of 'tuned'".
  std::string theorem{};
  /// An input named "premise" stands for the first claim's `unit_bound`, whose delta is then not
  /// spent again.
  Record inputs{};
  double delta = 0;        ///< This claim's share of the certificate's.
  std::string spent_on{};  ///< The events that the share pays for, in words.
  Scale scale{};
  double empirical = 0;  ///< What was measured, in the user's units.

  double unit_bound = 1;  ///< Set by `prove`.
  double bound = 1;       ///< Set by `prove`.

  [[nodiscard]] bool is_vacuous() const { return unit_bound >= 1; }
};

/// The theorem's bound, with a little headroom so that `verify` also accepts it under another
/// system's logarithm.
[[nodiscard]] double certified_bound(std::string_view theorem, const Record& inputs, double delta);

/// Fills in the bounds.
[[nodiscard]] Claim prove(Claim claim);

}  // namespace riskbound::detail
