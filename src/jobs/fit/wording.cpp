#include "jobs/fit/wording.hpp"

#include <fmt/core.h>

#include "learn/routes/measured.hpp"
#include "report/certificate_text.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

/// The loss, on the scale from 0 to 1, of the best constant prediction.
double constant_loss(const learn::Task& task) {
  double mean = 0;
  double mean_square = 0;
  for (std::size_t i = 0; i < task.rows.size; ++i) {
    mean += task.rows.target(i) / task.n();
    mean_square += task.rows.target(i) * task.rows.target(i) / task.n();
  }
  return std::max(task.is_regression() ? (mean_square - mean * mean) / 4 : (1 - std::abs(mean)) / 2,
                  0.0);
}

std::string weak_bound_note(const learn::Task& task, double constant) {
  const std::string& method = task.options.method;
  const char* const remedy =
      method == "hold-out" ? ""
      : task.split.size == 0 && method != "vc" && task.options.scale.empty()
          ? " Columns of unlike sizes need --scale or a --split. A hold-out is often tighter."
          : " A hold-out is often tighter.";
  return fmt::format("The bound does not beat always predicting the {}, which measures {:.3g}.{}",
                     task.is_regression() ? "mean" : "commoner label", constant, remedy);
}

std::string features_text(const learn::Encoding& encoding) {
  std::vector<std::string> names;
  for (const FeatureColumn& column : encoding.columns) names.push_back(column.name);
  return names.front().empty() ? counted(names.size(), "column") : quote_list(names);
}

std::string prior_note(const learn::Task& task, const learn::Choice& choice) {
  std::vector<double> centre = choice.prior;
  for (double& weight : centre) weight = learn::is_usable_weight(weight) ? weight : 0;
  const learn::Scores scores = learn::scores_of(task.rows, centre, task.execution);
  return fmt::format("A plain hold-out test of the prior's centre would give {}. That is no claim.",
                     bound_text(learn::hold_out_route.assess(task, {}, scores).claims.front()));
}

}  // namespace

std::vector<std::string> fit_assumptions(const Problem& problem, const learn::Task& task) {
  std::vector<std::string> assumptions{
      independence_assumption(task.rows.size),
      fmt::format("The features ({}) were fixed without seeing these examples.",
                  features_text(problem.encoding())),
      "So were the method and its options."};
  if (const auto& range = task.options.range) {
    assumptions.push_back(
        fmt::format("The target is from {} to {} on any example.", (*range)[0], (*range)[1]));
  } else if (task.options.positive.empty()) {
    assumptions.push_back(fmt::format("The target is {} or {} on any example.",
                                      quote(problem.labels()[0]), quote(problem.labels()[1])));
  }
  if (task.split.size > 0) {
    assumptions.push_back(fmt::format("The split, of {} more, was drawn once, by seed {}.",
                                      counted(task.split.size, "row"), task.options.seed));
  }
  return assumptions;
}

std::vector<std::string> fit_notes(const Problem& problem, const learn::Task& task,
                                   const learn::Choice& choice, const Claim& headline) {
  std::vector<std::string> notes;
  const std::size_t rows_seen = task.split.size > 0 ? task.split.size : task.rows.size;
  for (const FeatureColumn& column : problem.encoding().columns) {
    if (2 * column.levels.size() <= std::max<std::size_t>(rows_seen, 20)) continue;
    notes.push_back(
        fmt::format("The column {} is text with {}. If it is no feature, give --ignore.",
                    quote(column.name), counted(column.levels.size(), "level")));
  }
  for (const std::size_t c : problem.row_counters()) {
    const std::string& name = problem.encoding().columns[c].name;
    notes.push_back(fmt::format(
        "The column {} rises with every row. If it numbers the rows, the bound is void: leave it "
        "out, as by --ignore.",
        name.empty() ? fmt::format("{} (from 0)", c) : quote(name)));
  }
  if (problem.clipped_rows() > 0) {
    notes.push_back(fmt::format(
        "The model shortens scaled rows to the --feature-norm, {:.4g}. Here that changed {}.",
        *task.options.feature_norm, counted(problem.clipped_rows(), "row")));
  }
  if (const double constant = constant_loss(task); headline.unit_bound >= constant) {
    notes.push_back(weak_bound_note(task, headline.scale.value(constant)));
  }
  if (!choice.prior.empty()) notes.push_back(prior_note(task, choice));
  return notes;
}

}  // namespace riskbound::detail
