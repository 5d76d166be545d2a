#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <riskbound/certificate.hpp>

namespace riskbound {

/// What is known of a predictor whose loss lies in [0, 1]. Give `empirical` or `errors`.
struct BoundOptions {
  std::uint64_t n = 0;                    ///< Independent examples.
  std::optional<double> empirical{};      ///< Their mean loss.
  std::optional<std::uint64_t> errors{};  ///< Their count of errors, for a 0/1 loss.
  double delta = 0.05;                    ///< Chance, over samples, that the bound is false.
  std::uint64_t tried = 1;                ///< The predictor is the best of this many.

  /// bernstein: a bound on the true variance, known beforehand. empirical-bernstein: the unbiased
  /// sample variance. The default is the largest that is possible.
  std::optional<double> variance{};

  std::optional<double> kl{};  ///< PAC-Bayes: KL(posterior || prior), in nats; 0 by default.
  /// catoni, linear: per-example temperature, fixed before the losses were seen. The default
  /// depends on n, delta and tried alone.
  std::optional<double> lambda{};
  bool classic = false;  ///< Use 2 sqrt(n), as papers print it, in place of the exact xi(n).
};

/// Bounds the true risk from summary numbers, rounding upward. docs/mathematics.md has each
/// method's statement and argument.
///
/// Methods: binomial, chernoff, hoeffding, hoeffding-bentkus, bernstein, empirical-bernstein, and
/// for a PAC-Bayes posterior catoni, linear, mcallester, quadratic, kl.
///
/// Assumes: the examples are i.i.d., and the predictor (or the prior) and the method were fixed
/// without seeing them.
/// @throws InputError for a value out of range, or an option that the method does not use.
[[nodiscard]] Certificate bound(std::string_view method, const BoundOptions& options);

}  // namespace riskbound
