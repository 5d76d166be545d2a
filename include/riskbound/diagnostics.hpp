#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <riskbound/execution.hpp>

/// Searches for a counterexample to a declared constant. A search finds less than the supremum, so
/// its result can refute a constant, and must never be used as one.
namespace riskbound {

/// An estimate, never a certificate.
struct Diagnostic {
  /// One value of epsilon, or one replacement.
  struct Point {
    double at = 0;                    ///< Epsilon, or the row that was replaced.
    double loss_change = 0;           ///< The largest change in one example's loss.
    double mean_change = 0;           ///< The largest change in their mean.
    std::optional<double> allowed{};  ///< By the declared constant.
  };

  std::string method{};  ///< "equicontinuity" or "stability".
  std::uint64_t n = 0;
  std::vector<Point> points{};
  double at_least = 0;  ///< No smaller constant can be true.
  std::optional<double> declared{};
  bool refuted = false;
  std::vector<std::string> notes{};

  [[nodiscard]] std::string to_text() const;
  [[nodiscard]] std::string to_json() const;
};

/// The declaration is |loss(a) - loss(b)| <= lipschitz |a - b|^exponent, on every example, for all
/// parameters within `radius` of the centre. Distances are Euclidean.
struct EquicontinuityOptions {
  double radius = 1;
  std::vector<double> epsilon{};  ///< By default the radius, and seven halvings of it.
  std::uint64_t trials = 40;      ///< Pairs of parameters for each epsilon.
  std::uint64_t seed = 0;
  std::optional<double> lipschitz{};
  double exponent = 1;
};

/// Each example's loss at these parameters.
using LossesAt = std::function<std::vector<double>(std::span<const double> parameters)>;

/// The largest change in loss that it finds between parameters within each epsilon of each other.
/// @throws InputError for a bad option, or a loss that is not finite.
[[nodiscard]] Diagnostic equicontinuity(const LossesAt& losses, std::span<const double> center,
                                        const EquicontinuityOptions& options = {},
                                        const Execution& execution = {});

/// The declaration is that replacing one training example changes no loss by more than `beta`.
struct StabilityOptions {
  std::uint64_t trials = 20;
  std::uint64_t seed = 0;
  std::optional<double> beta{};
};

/// Trains on the listed rows, which may repeat, and gives the loss on each of the n rows.
using Learner = std::function<std::vector<double>(std::span<const std::size_t> rows)>;

/// Trains again and again, each time with one row replaced by a copy of another.
/// @throws InputError for a bad option, or a loss that is not finite.
[[nodiscard]] Diagnostic replace_one_stability(const Learner& learner, std::size_t n,
                                               const StabilityOptions& options = {},
                                               const Execution& execution = {});

}  // namespace riskbound
