#include "commands.hpp"

namespace riskbound::cli {

void declare_commands(const AddCommand& add) {
  declare_certify(add("certify", "Certify a model, or the best of many, from its losses"));
  declare_fit(add("fit", "Train a linear model, and certify it from the same table"));
  declare_predict(add("predict", "Apply a model that fit or vote saved"));
  declare_diagnose(add("diagnose", "Try to refute a Lipschitz constant or a stability"));
  declare_vote(
      add("vote", "Certify a majority vote, such as a forest, from its voters' predictions"));
  declare_bound(add("bound", "Compute a bound from summary numbers"));
  declare_plan(add("plan", "Find how many examples would certify a target"));
  declare_infer(add("infer", "Estimate standard errors, influence and excess risk of a fit"));
  declare_verify(add("verify", "Recheck a certificate"));
  declare_report(add("report", "Write a result as one HTML page"));
  declare_audit(add("audit", "Test every method on samples whose true risk is known"));
}

}  // namespace riskbound::cli
