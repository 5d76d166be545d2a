#include "fit_options.hpp"

namespace riskbound::cli {
namespace {

/// Commas separate the labels. In double quotes, a label may hold commas.
void declare_labels(Command& command, const std::string& usage, std::vector<std::string>& names,
                    const std::string& help) {
  command.handle(usage, help, Command::Arity::repeated, [&names](const auto& texts) {
    for (const std::string& text : texts) {
      names.emplace_back();
      bool is_quoted = false;
      for (const char c : text) {
        if (c == '"') {
          is_quoted = !is_quoted;
        } else if (c == ',' && !is_quoted) {
          names.emplace_back();
        } else {
          names.back() += c;
        }
      }
    }
  });
}

}  // namespace

void declare_fit_table(Command& command, FitFile& file) {
  command.option("FILE", file.path,
                 "One row an example: CSV, TSV, JSON Lines or .npy, gzipped or not;\n"
                 "- is standard input");
  command.required();
  command.group("Columns");
  command.option("--target COL", file.target, "What to predict: two labels, or numbers in --range");
  command.required();
  command.option("--features A,B,...", file.features, "What to predict from (the rest)",
                 Command::Arity::repeated);
  command.option("--ignore A,B,...", file.ignore, "Columns that are no features",
                 Command::Arity::repeated);
  command.option("--categorical A,B,...", file.categorical,
                 "Columns whose numbers name levels, as any text does", Command::Arity::repeated);
}

void declare_fit_model(Command& command, FitOptions& options) {
  command.group("The model (choose these before you see the rows)");
  command.option("--model NAME", options.model, "logistic, hinge or ridge (logistic)");
  declare_labels(command, "--positive A,B,...", options.positive,
                 "Of many labels, those to tell from the rest");
  command.handle("--range A B", "A regression, whose target is always from A to B",
                 Command::Arity::two, [&options](const auto& texts) {
                   auto& range = options.range.emplace();
                   parse("--range", texts[0], range[0]);
                   parse("--range", texts[1], range[1]);
                 });
  command.option("--center C[,C...]", options.center,
                 "Subtract this from each column of numbers (0)");
  command.option("--scale S[,S...]", options.scale, "Then divide by this (1)");
  command.option("--feature-norm K", options.feature_norm,
                 "Then clip rows to this length (a classifier's get length 1)");
}

}  // namespace riskbound::cli
