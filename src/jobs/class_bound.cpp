#include "jobs/class_bound.hpp"

#include <algorithm>

#include "bounds/classes/classes.hpp"
#include "bounds/sample_size.hpp"
#include "certificate/gap.hpp"
#include "support/limits.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

/// A theorem's inputs, on the scale from 0 to 1, and the words for them.
struct ClassTerms {
  std::string theorem;
  Record inputs;
  std::vector<Cost> costs;
  std::vector<std::string> assumptions;
  Record constants{};
};

double needed(std::optional<double> value, std::string_view method, std::string_view option) {
  if (!value) refuse("{} needs {}", method, option);
  return *value;
}

double whole_number(double value, std::string_view option) {
  if (value != std::floor(value) || value > limits::examples) {
    refuse("{} is {}; it must be a whole number, up to {:g}", option, value, limits::examples);
  }
  return value;
}

double in_units(double value, const ClassOptions& known) {
  return divide_up(value, known.max_loss.value_or(1));
}

std::optional<ParameterSet> parameter_set(const ClassOptions& known) {
  const auto is_given = [](const std::optional<double>& value) { return value.has_value(); };
  const auto descriptions = {known.covering, known.log_covering, known.radius, known.side};
  if (std::ranges::count_if(descriptions, is_given) != 1 ||
      known.dimension.has_value() != (known.radius || known.side)) {
    refuse(
        "net needs one of --covering N, --log-covering L, --dimension D with --radius B, and "
        "--dimension D with --side W");
  }
  if (!known.dimension) return std::nullopt;
  const double dimension = whole_number(*known.dimension, "--dimension");
  if (known.radius) return ParameterSet{ParameterSet::Shape::ball, dimension, *known.radius};
  return ParameterSet{ParameterSet::Shape::cube, dimension, divide_up(*known.side, 2)};
}

double modulus_at(const ClassOptions& known, double epsilon) {
  if (known.modulus) return *known.modulus;
  const double exponent = known.exponent.value_or(1);
  return (*known.lipschitz * (exponent == 1 ? epsilon : exp(exponent * log(Interval(epsilon))))).hi;
}

std::string cover_assumption(const ClassOptions& known) {
  if (known.dimension) {
    return fmt::format("The {} parameters lie in a {} {}.", *known.dimension,
                       known.radius ? "ball of radius" : "cube of side",
                       known.radius.value_or(known.side.value_or(0)));
  }
  return fmt::format("The class has a cover of at most {}{} cells{}.", known.covering ? "" : "e^",
                     known.covering.value_or(known.log_covering.value_or(0)),
                     known.epsilon ? fmt::format(" of radius {}", *known.epsilon) : "");
}

std::string continuity_assumption(const ClassOptions& known) {
  if (known.lipschitz) {
    return fmt::format("On any example, the loss changes by at most {} times the distance{}.",
                       *known.lipschitz,
                       known.exponent ? fmt::format(" to the power {}", *known.exponent) : "");
  }
  if (*known.modulus == 0)
    return "On each example, the measured loss is no less than any in the model's cell.";
  return fmt::format("On any example, a member's loss is within {} of its cell's centre's.",
                     *known.modulus);
}

ClassTerms net_terms(const BoundOptions& options, double delta) {
  const ClassOptions& known = options.of_class;
  if (known.lipschitz.has_value() == known.modulus.has_value() ||
      (known.exponent && known.modulus)) {
    refuse(
        "net needs either --lipschitz G, perhaps with --exponent, or --modulus W. If the measured "
        "loss is an envelope, give --modulus 0");
  }
  if (known.exponent > 1) refuse("--exponent is {}; it must be at most 1", *known.exponent);
  if (known.covering && *known.covering < 1)
    refuse("--covering is {}; it must be 1 or more", *known.covering);
  const std::optional<ParameterSet> set = parameter_set(known);
  std::optional<double> epsilon = known.epsilon;
  if (!epsilon && set && known.lipschitz) {
    epsilon = set->best_epsilon(static_cast<double>(options.n), -std::log(delta),
                                [&](double e) { return in_units(modulus_at(known, e), known); });
  }
  if (!epsilon && (set || known.lipschitz)) refuse("net needs --epsilon, the radius of the cover");
  const double modulus = modulus_at(known, epsilon.value_or(0));
  const double log_covering = set              ? set->log_covering(*epsilon)
                              : known.covering ? log(Interval(*known.covering)).hi
                                               : *known.log_covering;
  ClassTerms terms{"net",
                   {{"log_covering", log_covering}, {"modulus", in_units(modulus, known)}},
                   {{"the distance to the net", {{"modulus", 0}}},
                    {"the size of the net", {{"log_covering", 0}}}},
                   {cover_assumption(known), continuity_assumption(known)},
                   {{"epsilon", epsilon}, {"log_covering", log_covering}, {"modulus", modulus}}};
  if (options.errors && modulus == 0) {
    terms.theorem = "net-binomial";
    terms.inputs.set("errors", options.errors);
  }
  return terms;
}

ClassTerms vc_terms(const BoundOptions& options, double delta) {
  const auto n = static_cast<double>(options.n);
  const double dimension = whole_number(
      needed(options.of_class.vc_dimension, "vc", "--vc-dimension D"), "--vc-dimension");
  const std::uint64_t errors = options.errors
                                   ? *options.errors
                                   : static_cast<std::uint64_t>(errors_at(n, *options.empirical));
  const Record constants{{"vc_dimension", static_cast<std::uint64_t>(dimension)},
                         {"ghost_size", data_free_ghost_size(n, -std::log(delta), dimension)}};
  return {"vc",
          Record{{"errors", errors}}.update(constants),
          {{"the VC dimension", {{"vc_dimension", 0}}}},
          {fmt::format("The class has VC dimension at most {}.", dimension)},
          constants};
}

ClassTerms rademacher_terms(const ClassOptions& known) {
  const double average = needed(known.rademacher, "rademacher", "--rademacher A");
  return {
      known.expected ? "expected-rademacher" : "observed-rademacher",
      {{"rademacher", in_units(average, known)}},
      {{"the Rademacher average", {{"rademacher", 0}}}},
      {fmt::format("The Rademacher average of the class's losses, {}, is at most {}.",
                   known.expected ? "over samples of this size" : "on these examples", average)}};
}

ClassTerms stability_terms(const ClassOptions& known) {
  const double beta = needed(known.beta, "stability", "--beta B");
  return {"uniform-stability",
          {{"beta", in_units(beta, known)}, {"loss_width", 1}, {"solver_error", 0}},
          {{"the pull of each example on the model", {{"beta", 0}}}},
          {fmt::format("The algorithm is deterministic. In any sample of this size, replacing one "
                       "example changes no loss by more than {}.",
                       beta)}};
}

Claim excess_claim(const Claim& risk, const BoundOptions& options, Interval mean, double delta) {
  const double shortfall = options.of_class.suboptimality.value_or(0);
  const double least = (mean - Interval(shortfall) / risk.scale.at_one).lo;
  return prove({.quantity = "excess_risk",
                .subject = "its excess over the best of the class",
                .theorem = "excess-over-class",
                .inputs = {{"n", options.n},
                           {"tried", options.tried},
                           {"premise", risk.unit_bound},
                           {"least_empirical", std::max(least, 0.0)}},
                .delta = delta,
                .spent_on = "a lower bound on the best of the class",
                .scale = risk.scale,
                .empirical = shortfall});
}

}  // namespace

std::vector<std::string> class_methods() { return {"net", "vc", "rademacher", "stability"}; }

void check_class_options(const std::string& method, const ClassOptions& options) {
  const auto check = [&](const char* name, std::optional<double> value, bool is_used,
                         bool takes_zero) {
    if (!value) return;
    if (!is_used) refuse("{} has no use for --{}", method, name);
    if (!(std::isfinite(*value) && (*value > 0 || (takes_zero && *value == 0)))) {
      refuse("--{} is {}; it must be finite, and {}", name, *value,
             takes_zero ? "0 or more" : "above 0");
    }
  };
  const bool is_net = method == "net";
  const bool is_class = find_name(class_methods(), method).has_value();
  check("covering", options.covering, is_net, false);
  check("log-covering", options.log_covering, is_net, true);
  check("dimension", options.dimension, is_net, false);
  check("radius", options.radius, is_net, false);
  check("side", options.side, is_net, false);
  check("epsilon", options.epsilon, is_net, false);
  check("lipschitz", options.lipschitz, is_net, true);
  check("exponent", options.exponent, is_net, false);
  check("modulus", options.modulus, is_net, true);
  check("vc-dimension", options.vc_dimension, method == "vc", true);
  check("rademacher", options.rademacher, method == "rademacher", true);
  check("beta", options.beta, method == "stability", true);
  check("max-loss", options.max_loss, is_class && method != "vc", false);
  check("suboptimality", options.suboptimality, is_class, true);
  if (options.expected && method != "rademacher") refuse("{} has no use for --expected", method);
  if (options.excess && !is_class) refuse("{} has no use for --excess", method);
  if (options.suboptimality && !options.excess) refuse("--suboptimality is only for --excess");
}

Certificate class_bound(const std::string& method, const BoundOptions& options) {
  const ClassOptions& known = options.of_class;
  if (known.max_loss && options.errors)
    refuse("--errors is for a 0/1 loss, which has no --max-loss");
  const double top = known.max_loss.value_or(1);
  const auto n = static_cast<double>(options.n);
  const auto errors = static_cast<double>(options.errors.value_or(0));
  const Interval mean =
      options.empirical ? Interval(*options.empirical) / top : Interval(errors) / n;
  const double share = known.excess ? divide_down(options.delta, 2) : options.delta;
  ClassTerms terms = method == "net"          ? net_terms(options, share)
                     : method == "vc"         ? vc_terms(options, share)
                     : method == "rademacher" ? rademacher_terms(known)
                                              : stability_terms(known);
  Record inputs{{"n", options.n}, {"tried", options.tried}};
  if (terms.inputs.find("errors") == nullptr) inputs.set("empirical", clip_upper(mean.hi));
  const Claim risk =
      prove({.quantity = "risk",
             .subject = "the true risk",
             .theorem = terms.theorem,
             .inputs = inputs.update(terms.inputs),
             .delta = share,
             .spent_on = method == "stability" ? "this bound" : "the whole class at once",
             .scale = {0, top},
             .empirical = options.empirical.value_or(errors / n)});
  terms.costs.push_back({"picking the best of " + with_commas(options.tried), {{"tried", 1}}});
  Contents contents{.job = "bound",
                    .method = method,
                    .predictor = "model",
                    .n = options.n,
                    .delta = options.delta,
                    .claims = {risk},
                    .gap = explain_gap(risk, options.delta, terms.costs),
                    .assumptions = std::move(terms.assumptions),
                    .details = {{"constants", terms.constants}}};
  contents.assumptions.insert(
      contents.assumptions.begin(),
      {independence_assumption(options.n),
       options.errors || method == "vc"
           ? "The loss is 0 or 1 on any example."
           : fmt::format("The loss is from 0 to {} on any example.", top),
       fmt::format("The {} and the method were fixed without seeing these examples.",
                   method == "stability" ? "algorithm"
                   : method == "net"     ? "class, its cover"
                                         : "class")});
  if (known.excess) {
    contents.claims.push_back(excess_claim(risk, options, mean, share));
    contents.assumptions.push_back(
        fmt::format("No member of the class has a mean loss more than {} below the one given.",
                    known.suboptimality.value_or(0)));
  }
  return issue(std::move(contents));
}

}  // namespace riskbound::detail
