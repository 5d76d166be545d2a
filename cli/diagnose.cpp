#include <memory>

#include "commands.hpp"
#include "common.hpp"
#include "fit_options.hpp"
#include "io/atomic_file.hpp"
#include "jobs/fit/diagnose_file.hpp"
#include "support/choice.hpp"

namespace riskbound::cli {
namespace {

struct DiagnoseArguments {
  std::string method;
  FitFile file;
  FitOptions model;
  EquicontinuityOptions curve;
  StabilityOptions stability;
  std::optional<std::uint64_t> trials;
  std::uint64_t seed = 0;
  std::optional<std::filesystem::path> output;
  bool json = false;
  unsigned threads = 0;
};

Diagnostic diagnosis(DiagnoseArguments& arguments) {
  const bool is_curve = detail::choose("the diagnostic", arguments.method,
                                       {"equicontinuity", "stability"}) == "equicontinuity";
  if (is_curve && arguments.stability.beta) detail::refuse("--beta is only for stability");
  if (!is_curve && (arguments.curve.lipschitz || !arguments.curve.epsilon.empty())) {
    detail::refuse("--lipschitz and --epsilon are only for equicontinuity");
  }
  const Progress progress(arguments.threads);
  const auto run = [&](auto& options) {
    options.trials = arguments.trials.value_or(options.trials);
    options.seed = arguments.seed;
    return detail::diagnose_file(arguments.file, arguments.model, options, progress.execution());
  };
  return is_curve ? run(arguments.curve) : run(arguments.stability);
}

Exit run_diagnose(DiagnoseArguments& arguments) {
  protect_inputs(arguments.output, {arguments.file.path});
  const Diagnostic result = diagnosis(arguments);
  const bool to_standard_output = arguments.output == "-";
  if (arguments.output && !to_standard_output) {
    detail::write_atomically(*arguments.output, result.to_json());
  }
  print(arguments.json || to_standard_output ? result.to_json() : result.to_text());
  print_notes(result.notes);
  return result.refuted ? Exit::not_met : Exit::done;
}

}  // namespace

void declare_diagnose(Command command) {
  const auto arguments = std::make_shared<DiagnoseArguments>();
  command.option("METHOD", arguments->method, "equicontinuity or stability");
  command.required();
  command.option("--trials N", arguments->trials, "Pairs for each epsilon (40), or refits (20)");
  command.option("--seed N", arguments->seed, "Draws them (0)");
  declare_threads(command, arguments->threads);
  declare_fit_table(command, arguments->file);
  declare_fit_model(command, arguments->model);
  command.option("--penalty P", arguments->model.penalty,
                 "Training minimises mean loss + P |w|^2 / 2");
  command.required();
  command.group("The declaration to test; if it is refuted, the exit status is 1");
  EquicontinuityOptions& curve = arguments->curve;
  command.option("--lipschitz G", curve.lipschitz, "No loss changes by more than G distance^A");
  command.option("--exponent A", curve.exponent, "(1)");
  command.option("--radius B", curve.radius, "For weights this near to the trained ones (1)");
  command.option("--epsilon E[,E...]", curve.epsilon, "The distances to try (B, B/2, ... B/128)",
                 Command::Arity::repeated);
  command.option("--beta B", arguments->stability.beta, "Replacing a row changes no loss by more");
  command.group("Output");
  declare_json(command, arguments->json);
  command.option("--output FILE", arguments->output, "Also write the estimate, as JSON");
  declare_file_format(command, arguments->file.format);
  command.example("riskbound diagnose stability tumours.csv --target diagnosis --penalty 0.01");
  command.run([arguments] { return run_diagnose(*arguments); });
}

}  // namespace riskbound::cli
