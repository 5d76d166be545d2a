#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/record.hpp"

namespace riskbound::detail {

/// What is fixed before a network meets the bound's rows.
struct NetworkPlan {
  std::string method = "kl";  ///< Or "catoni".
  std::uint64_t n = 0;
  double delta = 0.05;
  std::uint64_t tried = 1;  ///< Priors or certificates of which the user keeps the best.
  std::vector<double> prior_scales{};
  std::vector<double> lambdas{};  ///< Empty for "kl".

  /// How many bounds share the PAC-Bayes part of delta.
  [[nodiscard]] double union_size() const;
  /// The part of delta that a Gibbs certificate spends on Monte Carlo.
  [[nodiscard]] double monte_carlo_delta() const { return delta / 4; }
};

/// Reads "method", "n", "delta", "tried", "prior_scales" and "lambda". Catoni's default is a grid
/// that depends on n and delta alone.
/// @throws InputError for a setting that is out of range, or of no use to the method.
[[nodiscard]] NetworkPlan network_plan_in(const Record& settings);

/// A bound as a training objective. It is neither rounded nor clipped, and certifies nothing.
struct Objective {
  double value;
  double by_risk;  ///< The partial derivatives.
  double by_kl;
};

[[nodiscard]] Objective network_objective(const NetworkPlan& plan, double risk, double kl);

}  // namespace riskbound::detail
