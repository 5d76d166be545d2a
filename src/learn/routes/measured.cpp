#include "learn/routes/measured.hpp"

#include <fmt/core.h>

namespace riskbound::detail::learn {

Interval score_error(const Task& task, const Scores& scores) {
  return Interval(scores.error) * task.norm_bound;
}

std::uint64_t count_errors(const Rows& rows, const Scores& scores) {
  std::uint64_t errors = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    errors += (scores.values[i] > 0) != (rows.target(i) > 0) ? 1 : 0;
  }
  return errors;
}

double plain_loss(const Task& task, const Rows& rows, const Scores& scores) {
  const auto n = static_cast<double>(rows.size);
  if (!task.is_regression()) return static_cast<double>(count_errors(rows, scores)) / n;
  double sum = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    const double residual = half_residual(scores.values[i], rows.target(i));
    sum += residual * residual;
  }
  return sum / n;
}

double squared_loss(const Task& task, const Scores& scores) {
  return mean_upper(task.rows, score_error(task, scores), [&](std::size_t i) {
    const double residual = half_residual(scores.values[i], task.rows.target(i));
    return residual * residual;
  });
}

double ramp_loss(const Task& task, const Scores& scores, double margin, bool squared) {
  if (margin == 0) return 1;  // Weights of zero have no direction.
  return mean_upper(task.rows, 2 * score_error(task, scores) / margin, [&](std::size_t i) {
    const double ramp = std::max(1 - task.rows.target(i) * scores.values[i] / margin, 0.0);
    return squared ? ramp * ramp : ramp;
  });
}

std::string risk_name(const Task& task) {
  return task.is_regression() ? "mean squared error" : "error rate";
}

Claim risk_claim(const Task& task, const Scores& scores, std::string theorem, const Record& inputs,
                 std::size_t tried) {
  const auto& range = task.options.range;
  const Scale scale{0, range ? square(Interval((*range)[1]) - (*range)[0]).hi : 1};
  return prove(
      {.quantity = "risk",
       .subject = "the model's true " + risk_name(task),
       .theorem = std::move(theorem),
       .inputs = Record{{"n", task.rows.size}, {"tried", tried}}.update(inputs),
       .delta = task.options.delta,
       .spent_on = tried > 1 ? fmt::format("each of {} settings, equally", tried) : "this bound",
       .scale = scale,
       .empirical = scale.value(plain_loss(task, task.rows, scores))});
}

Cost grid_cost(std::size_t tried) {
  return {fmt::format("picking the best of {} settings", tried), {{"tried", 1}}};
}

Cost margin_cost(const Task& task, const Scores& scores) {
  return {task.is_regression() ? "the losses of nearby weights" : "rows near the boundary",
          {{"empirical", plain_loss(task, task.rows, scores)},
           {"errors", count_errors(task.rows, scores)}}};
}

}  // namespace riskbound::detail::learn
