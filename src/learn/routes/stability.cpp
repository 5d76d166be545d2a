// The minimiser of a penalised convex loss hardly moves when one example is replaced.
#include "learn/linear/minimise.hpp"
#include "learn/routes/measured.hpp"
#include "learn/routes/training.hpp"

namespace riskbound::detail::learn {
namespace {

void fill_stability_grids(Task& task) {
  // The bound has the term 4 slope norm^2 sqrt(level / 2n) / (penalty margin), which is past 1/2
  // beyond the ends of these grids.
  const double unit = task.norm_bound * task.norm_bound;
  const double octaves = std::log2(task.n()) / 2;
  if (task.is_regression()) {
    fill_grid(task.options.penalty, unit, 4, 5 - octaves, 1);
    return;
  }
  fill_grid(task.options.penalty, unit, 0, 4 - octaves, 3);
  fill_grid(task.options.margin, 1, 0, 3 - octaves, 0.5);
}

/// The steepest that the training loss can be at scores up to `reach` in size.
Interval steepest_slope(Loss loss, Interval reach) {
  if (loss == Loss::ridge) return 2 * (reach + 1);
  return loss == Loss::hinge ? 1 : 1 / (1 + exp(-reach));
}

/// The largest score that the exact minimiser can give, whatever the sample.
Interval largest_score(Loss loss, double penalty, double norm_bound) {
  // At the minimiser, penalty |w|^2 is the mean of -score * slope, and this is the most that can
  // be.
  const double most_pull = loss == Loss::logistic ? 0.2785
                           : loss == Loss::hinge  ? 1 + hinge_rounding
                                                  : 0.5;
  const Interval by_slope_at_origin = steepest_slope(loss, 0) * norm_bound / penalty;
  return min(sqrt(Interval(most_pull) / penalty), by_slope_at_origin) * norm_bound;
}

/// By strong convexity, at most |gradient| / penalty. The gradient's own error is included: that of
/// each score, carried through the slope, and that of the sum over rows.
Interval distance_to_minimiser(const Task& task, const Choice& choice, const Scores& scores,
                               double penalty) {
  const Evaluation at =
      penalised(task.rows, task.loss, penalty).evaluate(choice.weights, task.execution);
  const double largest_curvature = task.loss == Loss::hinge ? 1 / hinge_rounding : 2;
  const Interval slope = steepest_slope(task.loss, Interval(scores.norm) * task.norm_bound);
  const Interval rounding = Interval(task.n() + 256) * (2 * unit_roundoff);
  const Interval error =
      task.norm_bound * (largest_curvature * score_error(task, scores) + rounding * (slope + 1)) +
      rounding * penalty * scores.norm;
  return (norm_of(at.gradient) + error) / penalty;
}

void search_stability(const Task& task, Search& search) {
  Choice choice;
  for (const double penalty : task.options.penalty) {
    choice.parameters.set("penalty", penalty);
    choice.weights = minimise(penalised(task.rows, task.loss, penalty), choice.weights,
                              {.tolerance = 1e-12}, task.execution);
    const Scores scores = scores_of(task.rows, choice.weights, task.execution);
    if (task.is_regression()) search.offer(choice, scores);
    for (const double margin : task.options.margin) {
      choice.parameters.set("margin", margin);
      search.offer(choice, scores);
    }
  }
}

Finding assess_stability(const Task& task, const Choice& choice, const Scores& scores) {
  const FitOptions& options = task.options;
  const double penalty = chosen(choice, "penalty", options.penalty);
  const double margin = task.is_regression() ? 1 : chosen(choice, "margin", options.margin);
  const Interval reach = largest_score(task.loss, penalty, task.norm_bound);
  const Interval slope = steepest_slope(task.loss, reach);
  const double width = task.is_regression() ? 1 : std::min((reach / margin).hi, 1.0);
  const Interval movement = 2 * slope * task.norm_bound / (Interval(penalty) * task.n());
  const Interval loss_per_weight = Interval(task.norm_bound) / margin;
  const Interval distance = distance_to_minimiser(task, choice, scores, penalty);
  const double beta = (loss_per_weight * movement).hi;
  const Record inputs{{"empirical", task.is_regression() ? squared_loss(task, scores)
                                                         : ramp_loss(task, scores, margin)},
                      {"beta", beta},
                      {"loss_width", width},
                      {"solver_error", (loss_per_weight * distance).hi}};
  const std::size_t tried =
      options.penalty.size() * std::max<std::size_t>(options.margin.size(), 1);
  return {{risk_claim(task, scores, "uniform-stability", inputs, tried)},
          {margin_cost(task, scores),
           {"the pull of each example on the weights", {{"beta", 0}}},
           {"the solver's inexactness", {{"solver_error", 0}}},
           grid_cost(tried)},
          {{"beta", beta},
           {"loss_width", width},
           {"slope", slope.hi},
           {"solver_distance", distance.hi}}};
}

}  // namespace

const Route stability_route{"stability", fill_stability_grids, search_stability, assess_stability};

}  // namespace riskbound::detail::learn
