#include <riskbound/audit.hpp>

#include "bounds/theorem.hpp"
#include "certificate/document.hpp"
#include "jobs/audit/trial.hpp"
#include "support/choice.hpp"
#include "support/json.hpp"
#include "support/parallel.hpp"

namespace riskbound {

using namespace detail;

namespace {

/// Each once, in the order of their first cases.
template <class Cases>
std::vector<std::string> methods_in(const Cases& cases) {
  std::vector<std::string> methods;
  for (const auto& each : cases) {
    if (std::ranges::find(methods, each.method) == methods.end()) methods.push_back(each.method);
  }
  return methods;
}

struct MethodSummary {
  std::string method;
  std::uint64_t cases = 0;
  std::optional<double> exact_failure{};
  double simulated_failure = 0;
  double mean_slack = 0;  ///< Over the simulated cases.
  bool passed = true;
};

std::vector<MethodSummary> summarise(const std::vector<AuditCase>& cases) {
  std::vector<MethodSummary> summaries;
  for (const std::string& method : methods_in(cases)) {
    MethodSummary summary{method};
    double simulations = 0;
    for (const AuditCase& each : cases) {
      if (each.method != method) continue;
      ++summary.cases;
      summary.passed &= each.passed;
      if (each.trials == 0) {
        summary.exact_failure = std::max(summary.exact_failure.value_or(0), each.failure_rate);
      } else {
        summary.simulated_failure = std::max(summary.simulated_failure, each.failure_rate);
        summary.mean_slack += (each.mean_slack - summary.mean_slack) / ++simulations;
      }
    }
    summaries.push_back(std::move(summary));
  }
  return summaries;
}

}  // namespace

Audit audit(const AuditOptions& options, const Execution& execution) {
  check_delta(options.delta);
  if (!(options.lower_by >= 0 && options.lower_by <= 1)) {
    refuse("--lower-by is {}; it is a share, from 0 to 1", options.lower_by);
  }
  AuditPlan plan;
  plan_exact_cases(plan, options.quick);
  plan_table_cases(plan);
  plan_network_cases(plan);
  if (!options.method.empty()) {
    const std::string chosen = choose("the method", options.method, methods_in(plan));
    std::erase_if(plan, [&](const PlannedCase& each) { return each.method != chosen; });
  }
  Audit result{options, std::vector<AuditCase>(plan.size())};
  parallel_for(plan.size(), execution,
               [&](std::size_t task, unsigned) { result.cases[task] = plan[task].run(options); });
  return result;
}

bool Audit::passed() const { return std::ranges::all_of(cases, &AuditCase::passed); }

std::string Audit::to_text() const {
  std::string text =
      fmt::format("{} at delta {}, in {}.\n\n", passed() ? "No method fails too often" : "FAILED",
                  options.delta, counted(cases.size(), "case"));
  constexpr std::string_view line = "  {:<22}{:>6}{:>13}{:>17}{:>12}{}\n";
  text += fmt::format(line, "Method", "Cases", "Worst exact", "Worst simulated", "Mean slack", "");
  for (const MethodSummary& each : summarise(cases)) {
    text += fmt::format(line, each.method, each.cases,
                        each.exact_failure ? fmt::format("{:.4f}", *each.exact_failure) : "",
                        fmt::format("{:.4f}", each.simulated_failure),
                        fmt::format("{:.3f}", each.mean_slack), each.passed ? "" : "  FAILED");
  }
  text +=
      "\nThe rates are of false certificates. A simulated one may pass delta by sampling error.\n";
  if (options.lower_by > 0) {
    text += fmt::format("Every gap was lowered by {:g}% on purpose.\n", 100 * options.lower_by);
  }
  return text;
}

std::string Audit::to_json() const {
  List methods;
  for (const MethodSummary& each : summarise(cases)) {
    methods.emplace_back(Record{{"method", each.method},
                                {"cases", each.cases},
                                {"exact_failure_rate", each.exact_failure},
                                {"simulated_failure_rate", each.simulated_failure},
                                {"mean_slack", each.mean_slack},
                                {"passed", each.passed}});
  }
  List rows;
  std::uint64_t trials = 0;
  for (const AuditCase& each : cases) {
    trials += each.trials;
    rows.emplace_back(Record{{"method", each.method},
                             {"scenario", each.scenario},
                             {"n", each.n},
                             {"trials", each.trials},
                             {"failure_rate", each.failure_rate},
                             {"mean_slack", each.mean_slack},
                             {"passed", each.passed}});
  }
  return to_json_text(Record{{"format", json_format},
                             {"kind", "estimate"},
                             {"job", "audit"},
                             {"method", options.method.empty() ? "all" : cases.at(0).method},
                             {"n", trials},
                             {"passed", passed()},
                             {"delta", options.delta},
                             {"seed", options.seed},
                             {"quick", options.quick},
                             {"lower_by", options.lower_by},
                             {"methods", std::move(methods)},
                             {"cases", std::move(rows)}});
}

}  // namespace riskbound
