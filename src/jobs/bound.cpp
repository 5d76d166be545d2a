#include <riskbound/bound.hpp>

#include "bounds/pac_bayes.hpp"
#include "bounds/sample_size.hpp"
#include "bounds/theorem.hpp"
#include "certificate/gap.hpp"
#include "jobs/class_bound.hpp"
#include "support/choice.hpp"

namespace riskbound {

using namespace detail;

namespace {

std::vector<std::string> bound_methods() {
  std::vector<std::string> names = names_of({concentration_theorems(), pac_bayes_theorems()});
  for (std::string& name : class_methods()) names.push_back(std::move(name));
  return names;
}

void check_options(const std::string& method, const BoundOptions& options) {
  check_delta(options.delta);
  check_class_options(method, options.of_class);
  if (options.empirical.has_value() == options.errors.has_value()) {
    refuse("give either --empirical, the mean loss, or --errors, the count of errors");
  }
  if (options.errors > options.n)
    refuse("--errors {} is more than --n {}", *options.errors, options.n);
  const double top = options.of_class.max_loss.value_or(1);
  if (options.empirical && !(*options.empirical >= 0 && *options.empirical <= top)) {
    refuse("--empirical is {}; it must be from 0 to {}. Rescale a loss with another range",
           *options.empirical, top);
  }
  if (options.tried == 0) refuse("--tried is 0; it must be at least 1");
  if (options.kl && !(*options.kl >= 0)) refuse("--kl is {}; it must be 0 or more", *options.kl);
  if (options.kl.value_or(0) != 0 && !is_pac_bayes(method)) {
    refuse("{} has no use for --kl. Choose a PAC-Bayes method, such as kl or catoni", method);
  }
  if (options.lambda && !takes_lambda(method)) {
    refuse("{} has no use for --lambda. Leave it out, or choose catoni or linear", method);
  }
  if (options.lambda) check_lambda(*options.lambda);
  if (options.variance && !method.ends_with("bernstein"))
    refuse("{} has no use for --variance", method);
  if (options.variance && options.errors && method == "empirical-bernstein") {
    refuse("--errors fixes the sample variance. Leave --variance out");
  }
  if (options.variance && !(*options.variance >= 0 && *options.variance <= 0.5)) {
    refuse("--variance is {}; for a loss from 0 to 1 it must be from 0 to 0.5", *options.variance);
  }
}

/// The inputs that the method needs beyond n, the mean and the union.
Record own_inputs(const std::string& method, const BoundOptions& options, Interval mean,
                  double level, Contents& contents) {
  const auto n = static_cast<double>(options.n);
  const double errors =
      options.errors ? static_cast<double>(*options.errors) : errors_at(n, mean.hi);
  if (method == "binomial") {
    if (options.empirical && errors / n != *options.empirical) {
      contents.notes.push_back(
          fmt::format("{} of {} is no whole number of errors, so {} was used. If the loss is not "
                      "0/1, this bound "
                      "does not hold: use hoeffding-bentkus.",
                      *options.empirical, options.n, errors));
    }
    return {{"errors", static_cast<std::uint64_t>(errors)}};
  }
  if (method == "hoeffding-bentkus") return {{"sum_ceiling", static_cast<std::uint64_t>(errors)}};
  if (method == "bernstein") {
    if (options.variance) {
      contents.assumptions.push_back(fmt::format(
          "The true variance is at most {}, and you knew that beforehand.", *options.variance));
    }
    return {{"variance", options.variance.value_or(0.25)}};
  }
  if (method == "empirical-bernstein") {
    const double largest = std::min((mean * (1 - mean) * n / std::max(n - 1, 1.0)).hi, 1.0);
    return {{"variance", options.variance.value_or(largest)}};
  }
  if (!is_pac_bayes(method)) return {};
  Record inputs{{"kl", options.kl.value_or(0)}};
  contents.assumptions.push_back(
      fmt::format("The posterior's KL from the prior is at most {}.", options.kl.value_or(0)));
  if (!takes_lambda(method)) return inputs.set("classic", options.classic);
  if (options.lambda)
    contents.assumptions.emplace_back("Lambda was fixed before the losses were seen.");
  return inputs.set("lambda", options.lambda ? *options.lambda : default_lambda(method, n, level));
}

}  // namespace

Certificate bound(std::string_view method, const BoundOptions& options) {
  const std::string theorem = choose("the method", method, bound_methods());
  Record inputs{{"n", options.n}, {"tried", options.tried}};
  const double n = examples_of(inputs);
  check_options(theorem, options);
  if (find_name(class_methods(), theorem)) return class_bound(theorem, options);
  const bool gibbs = is_pac_bayes(theorem);
  const bool zero_one = options.errors || theorem == "binomial";
  const auto errors = static_cast<double>(options.errors.value_or(0));
  const Interval mean = options.empirical ? *options.empirical : Interval(errors) / n;
  const std::string best_of = "the best of " + with_commas(options.tried);

  Contents contents{.job = "bound",
                    .method = theorem,
                    .predictor = gibbs ? "gibbs" : "model",
                    .n = options.n,
                    .delta = options.delta};
  contents.assumptions = {
      independence_assumption(options.n),
      zero_one ? "The loss is 0 or 1 on any example." : "The loss is from 0 to 1 on any example.",
      fmt::format("The {} and the method were fixed without seeing these examples.",
                  gibbs               ? "prior"
                  : options.tried > 1 ? "candidates"
                                      : "model")};
  if (theorem != "binomial") inputs.set("empirical", mean.hi);
  inputs.update(own_inputs(theorem, options, mean, level_of(inputs, options.delta).hi, contents));
  contents.claims = {prove(
      {.quantity = "risk",
       .subject = gibbs ? "the true risk of a fresh draw from the posterior" : "the true risk",
       .theorem = theorem,
       .inputs = inputs,
       .delta = options.delta,
       .spent_on = options.tried > 1 ? "each of " + with_commas(options.tried) + " bounds, equally"
                                     : "this bound",
       .empirical = options.empirical.value_or(errors / n)})};
  contents.gap = explain_gap(
      contents.claims.front(), options.delta,
      {{"the posterior's KL from the prior", {{"kl", 0}}}, {"picking " + best_of, {{"tried", 1}}}});
  return issue(std::move(contents));
}

}  // namespace riskbound
