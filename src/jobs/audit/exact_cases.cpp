// Where a loss takes two values, a bound depends on one count, and its chance of failing is a sum.
#include <utility>

#include <fmt/core.h>

#include <riskbound/certify.hpp>

#include "bounds/theorem.hpp"
#include "jobs/audit/trial.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

/// The best of `tried` independent candidates, each of which loses `height` or nothing.
struct TwoValues {
  std::string method;
  std::size_t n;
  std::uint64_t tried;
  double height;

  /// For each count of losses, the chance of a loss that the certificate allows.
  [[nodiscard]] std::vector<double> allowed_chances(const AuditOptions& options) const {
    std::vector<double> losses(n);
    std::vector<double> chances;
    for (std::size_t count = 0; count <= n; ++count) {
      if (count > 0) losses[count - 1] = height;
      LossSummary summary({"winner"}, {.loss = {.zero_one = height == 1}});
      summary.add(Block::row_major(losses.data(), n, 1), {}, one_thread);
      const Certificate issued =
          certify(summary, {.method = method, .delta = options.delta, .tried = tried}, one_thread);
      chances.push_back(lowered(headline_claim(issued), options) / height);
    }
    return chances;
  }

  /// The law of the winner's count. Long doubles keep its error far below the bounds' own rounding.
  [[nodiscard]] std::vector<long double> law(long double chance) const {
    std::vector<long double> masses;
    long double log_mass = n * std::log1p(-chance);
    const long double log_odds = std::log(chance) - std::log1p(-chance);
    long double tail = 0;
    long double before = 0;
    for (std::size_t count = 0; count <= n; ++count) {
      tail = std::min(tail + std::exp(log_mass), 1.0L);
      const long double at_most = -std::expm1(tried * std::log1p(-tail));
      masses.push_back(at_most - std::exchange(before, at_most));
      log_mass += log_odds + std::log(static_cast<long double>(n - count) / (count + 1));
    }
    return masses;
  }

  /// The chance of failing jumps up each time the true risk passes a bound, and falls in between.
  /// So the worst of all risks lies just above one of the bounds.
  [[nodiscard]] AuditCase worst_case(const AuditOptions& options) const {
    const std::vector<double> allowed = allowed_chances(options);
    AuditCase worst{.method = method,
                    .scenario = fmt::format("losses 0 or {}, best of {}, worst risk", height,
                                            with_commas(tried)),
                    .n = n,
                    .failure_rate = -1};
    std::vector<double> chances = allowed;
    chances.push_back(0.5);  // In case every bound is vacuous.
    for (const double chance : chances) {
      if (!(chance >= 0 && chance < 1)) continue;
      const std::vector<long double> masses = law(std::max(chance, 1e-300));
      long double failure = 0;
      long double slack = 0;
      for (std::size_t count = 0; count <= n; ++count) {
        failure += allowed[count] <= chance ? masses[count] : 0;
        slack += masses[count] * (allowed[count] - chance) * height;
      }
      if (failure <= worst.failure_rate) continue;
      worst.failure_rate = static_cast<double>(failure);
      worst.mean_slack = static_cast<double>(slack);
    }
    worst.passed = worst.failure_rate <= options.delta;
    return worst;
  }
};

}  // namespace

void plan_exact_cases(AuditPlan& plan, bool quick) {
  const std::vector<std::size_t> sizes =
      quick ? std::vector<std::size_t>{1, 2, 40} : std::vector<std::size_t>{1, 2, 3, 10, 100, 1000};
  for (const std::string& method :
       names_of({concentration_theorems(), betting_theorems(), pac_bayes_theorems()})) {
    for (const std::size_t n : sizes) {
      for (const auto& [tried, height] : {std::pair{1U, 1.0}, {1000U, 1.0}, {1U, 0.9}}) {
        if (method == "binomial" && height != 1) continue;
        plan.push_back(
            {method, std::bind_front(&TwoValues::worst_case, TwoValues{method, n, tried, height})});
      }
    }
  }
}

}  // namespace riskbound::detail
