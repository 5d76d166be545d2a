// PAC-Bayes for a posterior that can only be sampled, such as one over a network's weights.
#include <array>

#include "bounds/theorem.hpp"
#include "support/refuse.hpp"

namespace riskbound::detail {
namespace {

constexpr char kl_form[] = "kl";
constexpr char catoni_form[] = "catoni";

/// "empirical" is here only a bound on the empirical risk. It must follow, by Chernoff's
/// inequality, from the sampled losses in "monte_carlo". Returns the delta that this leaves.
double delta_after_monte_carlo(const Record& inputs, double delta) {
  if (inputs.find("monte_carlo") == nullptr) return delta;
  const Record& sampled = inputs.record("monte_carlo");
  const double spent = sampled.number("delta", 0, delta);
  check_delta(spent);
  if (sampled.count("n") % static_cast<std::uint64_t>(examples_of(inputs)) != 0) {
    refuse("{} weight draws cannot cover {} examples equally", sampled.count("n"),
           inputs.count("n"));
  }
  if (!find_theorem("chernoff").accepts(sampled, spent, inputs.number("empirical", 0, 1))) {
    refuse("the sampled losses do not show that the empirical risk is at most {}",
           inputs.number("empirical"));
  }
  return add_down(delta, -spent);
}

template <const char* Form>
double monte_carlo(const Record& inputs, double delta) {
  return find_theorem(Form).evaluate(inputs, delta_after_monte_carlo(inputs, delta));
}

template <const char* Form>
bool check_monte_carlo(const Record& inputs, double delta, double bound) {
  return find_theorem(Form).accepts(inputs, delta_after_monte_carlo(inputs, delta), bound);
}

/// For one drawn model, the log density ratio at the draw takes the place of KL.
Record with_ratio_as_kl(Record inputs) {
  return inputs.set("kl", std::max(inputs.number("log_density_ratio"), 0.0));
}

template <const char* Form>
double single_draw(const Record& inputs, double delta) {
  return find_theorem(Form).evaluate(with_ratio_as_kl(inputs), delta);
}

template <const char* Form>
bool check_single_draw(const Record& inputs, double delta, double bound) {
  return find_theorem(Form).accepts(with_ratio_as_kl(inputs), delta, bound);
}

constexpr std::array sampled_posterior_family{
    Theorem{"monte-carlo-kl", monte_carlo<kl_form>, check_monte_carlo<kl_form>},
    Theorem{"monte-carlo-catoni", monte_carlo<catoni_form>, check_monte_carlo<catoni_form>},
    Theorem{"single-draw-kl", single_draw<kl_form>, check_single_draw<kl_form>},
    Theorem{"single-draw-catoni", single_draw<catoni_form>, check_single_draw<catoni_form>},
};

}  // namespace

std::span<const Theorem> sampled_posterior_theorems() { return sampled_posterior_family; }

}  // namespace riskbound::detail
