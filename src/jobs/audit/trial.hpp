#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include <riskbound/audit.hpp>
#include <riskbound/certificate.hpp>

#include "certificate/claim.hpp"

namespace riskbound::detail {

/// The same numbers on every system, which the standard's distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  double uniform() { return static_cast<double>(bits_() >> 11U) * 0x1p-53; }
  double coin(double chance) { return uniform() < chance ? 1 : 0; }
  std::size_t below(std::size_t end) { return bits_() % end; }
  std::uint64_t seed() { return bits_(); }

 private:
  std::mt19937_64 bits_;
};

/// A claim, with the true value of what it bounds.
struct Outcome {
  Claim claim;
  double truth;
};

/// Issues one certificate on a fresh sample. It fails if any outcome does; the slack is the last's.
using Trial = std::function<std::vector<Outcome>(Dice& dice, double delta)>;

/// A case that is yet to be run.
struct PlannedCase {
  std::string method;
  std::function<AuditCase(const AuditOptions&)> run;
};
using AuditPlan = std::vector<PlannedCase>;

/// The bound, with the planted fault if there is one.
[[nodiscard]] double lowered(const Claim& claim, const AuditOptions& options);
[[nodiscard]] const Claim& headline_claim(const Certificate& certificate);

/// A trial that takes `cost` times as long as the usual one is run that many times less often.
[[nodiscard]] PlannedCase simulated(std::string method, std::string scenario, std::uint64_t n,
                                    Trial trial, int cost = 1);

/// One file each. Audited jobs run on one thread, as the cases share the cores.
inline const Execution one_thread{.threads = 1};
void plan_exact_cases(AuditPlan& plan, bool quick);
void plan_table_cases(AuditPlan& plan);
void plan_fit_cases(AuditPlan& plan);
void plan_vote_cases(AuditPlan& plan);
void plan_class_cases(AuditPlan& plan);
void plan_network_cases(AuditPlan& plan);

}  // namespace riskbound::detail
