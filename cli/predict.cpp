#include <memory>

#include <fmt/core.h>

#include <riskbound/linear_model.hpp>
#include <riskbound/weighted_vote.hpp>

#include "certificate/document.hpp"
#include "commands.hpp"
#include "common.hpp"
#include "io/atomic_file.hpp"
#include "io/cell_text.hpp"
#include "jobs/vote/vote_job.hpp"
#include "support/json.hpp"
#include "support/refuse.hpp"

namespace riskbound::cli {
namespace {

struct PredictArguments {
  std::filesystem::path model;
  std::filesystem::path file;
  FileFormat format;
  PredictOptions options;
  std::optional<std::filesystem::path> output;
  bool json = false;
  unsigned threads = 0;
};

std::string predictions_csv(const LinearModel& model, const Predictions& predictions) {
  std::vector<std::string> cells;
  for (const std::string& label : model.labels()) cells.push_back(detail::to_csv_text(label));
  std::string text = cells.empty() ? "prediction\n" : "prediction,score\n";
  for (std::size_t row = 0; row < predictions.values.size(); ++row) {
    const double value = predictions.values[row];
    text += cells.empty()
                ? fmt::format("{}\n", value)
                : fmt::format("{},{}\n", cells[value > 0 ? 1 : 0], predictions.scores[row]);
  }
  return text;
}

detail::Record predictions_record(const char* method, const detail::List& values) {
  return {{"format", detail::json_format},
          {"kind", "estimate"},
          {"job", "predict"},
          {"method", method},
          {"n", values.size()},
          {"predictions", values}};
}

std::string predictions_json(const LinearModel& model, const Predictions& predictions, bool gibbs) {
  detail::List values;
  for (const double value : predictions.values) {
    values.push_back(model.labels().empty() ? detail::Value(value)
                                            : detail::Value(model.labels()[value > 0 ? 1 : 0]));
  }
  return detail::to_json_text(
      predictions_record(gibbs ? "gibbs" : "deterministic", values)
          .update({{"scores", predictions.scores}, {"notes", predictions.notes}}));
}

struct Predicted {
  std::string text;
  std::vector<std::string> notes;
};

Predicted predict_linear(const PredictArguments& arguments) {
  const LinearModel model = LinearModel::load(arguments.model);
  const Predictions predictions = model.predict(arguments.file, arguments.format, arguments.options,
                                                Progress(arguments.threads).execution());
  return {arguments.json ? predictions_json(model, predictions, arguments.options.gibbs)
                         : predictions_csv(model, predictions),
          predictions.notes};
}

Predicted predict_vote(const PredictArguments& arguments) {
  if (arguments.options.gibbs) detail::refuse("--gibbs is for models from fit, and this is a vote");
  const auto [labels, notes] =
      WeightedVote::load(arguments.model)
          .predict(arguments.file, arguments.format, Progress(arguments.threads).execution());
  if (arguments.json) {
    return {
        detail::to_json_text(predictions_record("vote", detail::List(labels.begin(), labels.end()))
                                 .set("notes", notes)),
        notes};
  }
  std::string text = "prediction\n";
  for (const std::string& label : labels) text += detail::to_csv_text(label) + '\n';
  return {text, notes};
}

Exit run_predict(const PredictArguments& arguments) {
  protect_inputs(arguments.output, {arguments.model, arguments.file});
  const auto [text, notes] =
      detail::holds_vote(arguments.model) ? predict_vote(arguments) : predict_linear(arguments);
  const bool to_file = arguments.output && arguments.output != "-";
  if (to_file) detail::write_atomically(*arguments.output, text);
  if (!to_file || arguments.json) print(text);
  print_notes(notes);
  return Exit::done;
}

}  // namespace

void declare_predict(Command command) {
  const auto arguments = std::make_shared<PredictArguments>();
  command.option("MODEL", arguments->model, "What fit or vote wrote, with --save or --output");
  command.required();
  command.option("FILE", arguments->file,
                 "A table with the model's columns; others are passed over");
  command.required();
  command.flag("--gibbs", arguments->options.gibbs,
               "pac-bayes: draw the weights afresh for each row, in place of their mean");
  command.option("--seed N", arguments->options.seed, "Makes those draws repeatable");
  declare_threads(command, arguments->threads);
  declare_json(command, arguments->json);
  command.option("--output FILE", arguments->output, "Write the predictions to this file");
  declare_file_format(command, arguments->format);
  command.example("riskbound predict model.json new.csv > predictions.csv");
  command.run([arguments] { return run_predict(*arguments); });
}

}  // namespace riskbound::cli
