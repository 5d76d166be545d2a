#include <memory>

#include <riskbound/infer.hpp>

#include "commands.hpp"
#include "common.hpp"
#include "support/refuse.hpp"

namespace riskbound::cli {
namespace {

struct InferArguments {
  std::filesystem::path file;
  Regression regression;
  InferOptions options;
  FileFormat format;
  bool no_intercept = false;
  bool json = false;
  std::optional<std::filesystem::path> output;
  unsigned threads = 0;
};

void declare_regression(Command& command, InferArguments& arguments) {
  Regression& regression = arguments.regression;
  const auto repeated = Command::Arity::repeated;
  command.group("The model");
  command.option("--target COL", regression.target, "The column to be explained");
  command.required();
  command.option("--model NAME", regression.model, "linear, logistic, poisson or huber (linear)");
  command.option("--features A,B,...", regression.features,
                 "The columns that explain it (all others); text becomes dummies", repeated);
  command.option("--ignore A,B,...", regression.ignore, "Columns that are no features", repeated);
  command.option("--categorical A,B,...", regression.categorical,
                 "Features whose numbers are labels", repeated);
  command.flag("--no-intercept", arguments.no_intercept, "Fit no intercept");
  command.option("--ridge L", regression.ridge,
                 "Add L/2 times the squared slopes to the mean loss (0)");
}

void declare_errors(Command& command, InferArguments& arguments) {
  InferOptions& options = arguments.options;
  command.group("The standard errors");
  command.option("--covariance NAME", options.covariance, "HC0, HC1, HC2 or HC3 (HC1)");
  command.option("--cluster COL", arguments.regression.cluster,
                 "Rows that share this value may be dependent");
  command.option("--delta D", options.delta, "Intervals have the level 1 - D (0.05)");
  command.option("--resamples B", options.resamples,
                 "Refits that check the asymptotics (200, or 0 for a large table)");
  command.option("--seed S", options.seed, "For those refits (0)");
}

Exit run_infer(InferArguments& arguments) {
  const std::filesystem::path& influence = arguments.options.influence_file;
  protect_inputs(arguments.output, {arguments.file});
  if (influence == "-")
    detail::refuse("--influence needs a file; the result takes standard output");
  if (!influence.empty() && arguments.output &&
      std::filesystem::absolute(influence).lexically_normal() ==
          std::filesystem::absolute(*arguments.output).lexically_normal()) {
    detail::refuse("--influence and --output name the same file. Give each its own");
  }
  arguments.regression.intercept = !arguments.no_intercept;
  const Inference result = infer(arguments.file, arguments.regression, arguments.options,
                                 arguments.format, Progress(arguments.threads).execution());
  const bool to_standard_output = arguments.output == "-";
  if (arguments.output && !to_standard_output) result.save(*arguments.output);
  print(arguments.json || to_standard_output ? result.to_json() : result.to_text());
  print_notes(result.notes);
  return Exit::done;
}

}  // namespace

void declare_infer(Command command) {
  const auto arguments = std::make_shared<InferArguments>();
  command.option("FILE", arguments->file,
                 "One row an example: CSV, TSV, JSON Lines or .npy, gzipped or not;\n"
                 "- is standard input");
  command.required();
  declare_threads(command, arguments->threads);
  declare_regression(command, *arguments);
  declare_errors(command, *arguments);
  command.group("Output");
  declare_json(command, arguments->json);
  command.option("--output FILE", arguments->output, "Also write the result, as JSON");
  command.option("--influence FILE", arguments->options.influence_file,
                 "Write each row's leverage and its influence on each term, as CSV");
  declare_file_format(command, arguments->format);
  command.example("riskbound infer visits.csv --target visits --model poisson --cluster clinic");
  command.run([arguments] { return run_infer(*arguments); });
}

}  // namespace riskbound::cli
