// Train on the split, and test on the rest.
#include <riskbound/certify.hpp>

#include "learn/routes/measured.hpp"
#include "learn/routes/training.hpp"

namespace riskbound::detail::learn {
namespace {

void search_hold_out(const Task& task, Search& search) {
  const Choice choice = train_on_split(task);
  search.offer(choice, scores_of(task.rows, choice.weights, task.execution));
}

/// What `certify` makes of the squared errors.
Claim held_out_squares(const Task& task, const Scores& scores) {
  const double error = (score_error(task, scores) + arithmetic_error(task.rows)).hi;
  std::vector<double> losses(task.rows.size);
  for (std::size_t i = 0; i < losses.size(); ++i) {
    const double residual = half_residual(scores.values[i], task.rows.target(i));
    losses[i] = clip_upper(residual * residual + error);
  }
  LossSummary summary({"model"});
  summary.add(Block::row_major(losses.data(), losses.size(), 1), {}, task.execution);
  const Certificate tested = certify(summary, {.delta = task.options.delta}, task.execution);
  const Claim& claim = tested.data().contents.claims.front();
  return risk_claim(task, scores, claim.theorem, claim.inputs, 1);
}

Finding assess_hold_out(const Task& task, const Choice& /*choice*/, const Scores& scores) {
  if (task.is_regression()) return {{held_out_squares(task, scores)}};
  return {{risk_claim(task, scores, "binomial", {{"errors", count_errors(task.rows, scores)}}, 1)}};
}

}  // namespace

const Route hold_out_route{"hold-out", fill_split_penalties, search_hold_out, assess_hold_out};

}  // namespace riskbound::detail::learn
