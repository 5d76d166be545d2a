// A Gaussian posterior with the prior's spread, centred where the bound is least.
#include "learn/linear/minimise.hpp"
#include "learn/routes/measured.hpp"
#include "learn/routes/training.hpp"
#include "numeric/kl.hpp"
#include "numeric/xi.hpp"
#include "support/refuse.hpp"

namespace riskbound::detail::learn {
namespace {

void fill_pac_bayes_grids(Task& task) {
  std::vector<double>& spreads = task.options.spread;
  if (task.split.size > 0) fill_split_penalties(task);
  if (task.is_regression()) {
    fill_grid(spreads, 1 / task.norm_bound, 0, -7, 1);
  } else if (task.split.size > 0) {
    fill_grid(spreads, 1, -2, -9, 1);  // Around a centre of length 1.
  } else {
    fill_grid(spreads, 1, 0, 0, 1);  // Around the origin, every spread gives the same classifiers.
  }
}

std::size_t pac_bayes_settings(const Task& task) {
  return task.options.spread.size() * std::max<std::size_t>(task.options.lambda.size(), 1);
}

/// -ln(1 - p) for the kl bound p. Unlike p, it keeps a slope near 1.
Tradeoff kl_tradeoff(double risk, double budget) {
  constexpr double edge = 1e-12;
  risk = std::clamp(risk, edge, 1 - 2 * edge);
  const double p = std::min(kl_inverse_upper(risk, budget), 1 - edge);
  const double by_budget = p / (p - risk);
  return {-std::log1p(-p), by_budget * std::log(p * (1 - risk) / (risk * (1 - p))), by_budget};
}

/// An increasing function of the bound: Catoni's at that temperature or, with none, the kl bound.
Objective bound_objective(const Task& task, const Choice& choice, std::optional<double> lambda) {
  const double spread = choice.parameters.number("spread");
  const double n = task.n();
  const double level = std::log(static_cast<double>(pac_bayes_settings(task))) -
                       std::log(task.options.delta) + (lambda ? 0 : std::log(xi(n).hi));
  double noise = 0;  // What the posterior adds to the mean squared residual.
  for (std::size_t i = 0; task.is_regression() && i < task.rows.size; ++i) {
    noise += spread * spread * task.rows.length(i) * task.rows.length(i) / n;
  }
  const double loss_share = task.is_regression() ? 0.25 : 1;
  const auto tradeoff = [=](double mean_loss, double distance) {
    const double risk = loss_share * (mean_loss + noise);
    const double budget = (distance / (spread * spread) + level) / n;
    const Tradeoff bound =
        lambda ? Tradeoff{*lambda * risk + budget, *lambda, 1} : kl_tradeoff(risk, budget);
    return Tradeoff{bound.value, bound.by_loss * loss_share,
                    bound.by_distance / (spread * spread * n)};
  };
  return {task.rows, task.is_regression() ? Loss::ridge : Loss::gibbs_error, tradeoff, choice.prior,
          spread};
}

std::vector<double> scaled(std::vector<double> weights, double factor) {
  for (double& weight : weights) weight *= factor;
  return weights;
}

std::vector<double> learnt_prior(const Task& task) {
  const std::vector<double> weights = train_on_split(task).weights;
  const double norm = norm_of(weights).hi;
  return scaled(weights, task.is_regression() || norm == 0 ? 1 : 1 / norm);
}

/// The Gibbs error is not convex, so a convex fit says where to begin. A sample of a long table
/// is enough for that.
std::vector<double> convex_start(const Task& task, double spread) {
  const std::size_t enough = std::max<std::size_t>(8 * task.rows.width, 4096);
  const Rows sample = task.rows.every(std::max<std::size_t>(task.rows.size / enough, 1));
  const double penalty = task.norm_bound * task.norm_bound / task.n();
  const std::vector<double> weights =
      minimise(penalised(sample, task.loss, penalty), {}, {.tolerance = 1e-3}, task.execution);
  return scaled(weights, spread * task.norm_bound / 2);
}

void search_pac_bayes(const Task& task, Search& search) {
  std::vector<std::optional<double>> lambdas(task.options.lambda.begin(),
                                             task.options.lambda.end());
  if (lambdas.empty()) lambdas.emplace_back();
  Choice choice;
  if (task.split.size > 0) choice.prior = learnt_prior(task);
  for (const double spread : task.options.spread) {
    const bool needs_start = choice.prior.empty() && !task.is_regression();
    choice.weights = needs_start ? convex_start(task, spread) : choice.prior;
    choice.parameters.set("spread", spread);
    for (const std::optional<double>& lambda : lambdas) {
      if (lambda) choice.parameters.set("lambda", lambda);
      choice.weights = minimise(bound_objective(task, choice, lambda), choice.weights,
                                {.tolerance = 1e-5}, task.execution);
      search.offer(choice, scores_of(task.rows, choice.weights, task.execution));
    }
  }
}

double gibbs_loss(const Task& task, const Scores& scores, double spread) {
  const Rows& rows = task.rows;
  if (!task.is_regression()) {
    return mean_upper(rows, Interval(scores.error) / spread, [&](std::size_t i) {
      return normal_tail(rows.target(i) * scores.values[i] / (spread * rows.length(i)));
    });
  }
  // Clipping only helps, so the unclipped draw's mean squared residual is an upper bound.
  return mean_upper(rows, 2 * score_error(task, scores), [&](std::size_t i) {
    const double residual = scores.values[i] - rows.target(i);
    const double noise = spread * rows.length(i);
    return (residual * residual + noise * noise) / 4;
  });
}

double divergence(const Task& task, const Choice& choice, double spread) {
  if (choice.prior.size() != (task.split.size > 0 ? choice.weights.size() : 0)) {
    refuse("a learnt prior needs a split, and one entry for each weight");
  }
  Interval sum = 0;
  for (std::size_t k = 0; k < choice.weights.size(); ++k) {
    sum += square(Interval(choice.weights[k]) - (choice.prior.empty() ? 0 : choice.prior[k]));
  }
  return (sum / (2 * square(spread))).hi;
}

Claim centre_claim(const Task& task, const Claim& gibbs, double spread, double measured) {
  Record inputs{{"premise", gibbs.unit_bound}};
  if (task.is_regression()) inputs.set("spread", multiply_up(spread, task.norm_bound));
  return prove({.quantity = "deterministic_risk",
                .subject = "that of the mean weights, which predict uses by default,",
                .theorem = task.is_regression() ? "squared-loss-centre" : "posterior-centre",
                .inputs = inputs,
                .scale = gibbs.scale,
                .empirical = measured});
}

Finding assess_pac_bayes(const Task& task, const Choice& choice, const Scores& scores) {
  const double spread = chosen(choice, "spread", task.options.spread);
  const double risk = gibbs_loss(task, scores, spread);
  const double kl = divergence(task, choice, spread);
  Record inputs{{"empirical", risk}, {"kl", kl}};
  const bool is_catoni = !task.options.lambda.empty();
  if (is_catoni) inputs.set("lambda", chosen(choice, "lambda", task.options.lambda));
  const std::size_t tried = pac_bayes_settings(task);
  Claim gibbs = risk_claim(task, scores, is_catoni ? "catoni" : "kl", inputs, tried);
  const Claim centre = centre_claim(task, gibbs, spread, gibbs.empirical);
  gibbs.subject = "the true " + risk_name(task) + " of weights drawn afresh for each prediction";
  gibbs.empirical = gibbs.scale.value(risk);
  return {{gibbs, centre},
          {{"the posterior's KL from the prior", {{"kl", 0}}}, grid_cost(tried)},
          {{"kl", kl}}};
}

}  // namespace

const Route pac_bayes_route{"pac-bayes", fill_pac_bayes_grids, search_pac_bayes, assess_pac_bayes};

}  // namespace riskbound::detail::learn
