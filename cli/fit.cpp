#include <memory>

#include "commands.hpp"
#include "common.hpp"
#include "fit_options.hpp"
#include "support/refuse.hpp"

namespace riskbound::cli {
namespace {

struct FitArguments {
  FitFile file;
  FitOptions options;
  std::optional<std::filesystem::path> save;
  CertificateOutput output;
  unsigned threads = 0;
};

void declare_route(Command& command, FitOptions& options) {
  command.group("The claim (choose these before you see the rows)");
  command.option("--method NAME", options.method,
                 "pac-bayes, rademacher, net, vc, stability or hold-out (pac-bayes)");
  declare_delta(command, options.delta);
  command.option("--split S", options.split,
                 "The share of rows kept from the bound, to learn the scaling and the prior,\n"
                 "or the hold-out's model (0; hold-out: 0.7; an unscaled regression: 0.2)");
  command.option("--seed N", options.seed, "Draws the split (0)");
  command.option("--continuity NAME", options.continuity,
                 "net: envelope, lipschitz or modulus (envelope)");
  command.group("Grids (the best value is taken; where it matters, they share delta)");
  const auto grid = [&](const char* usage, std::vector<double>& values, const char* help) {
    command.option(usage, values, help, Command::Arity::repeated);
  };
  grid("--penalty P[,P...]", options.penalty, "Training minimises mean loss + P |w|^2 / 2");
  grid("--margin G[,G...]", options.margin,
       "rademacher, net: margins of unit weights; stability: of the score");
  grid("--radius B[,B...]", options.radius, "Regression by rademacher or net: bounds on |w|");
  grid("--spread S[,S...]", options.spread, "pac-bayes: standard deviations of each weight");
  grid("--lambda L[,L...]", options.lambda,
       "pac-bayes: use Catoni's bound, at these temperatures, for the kl bound");
}

Exit run_fit(const FitArguments& arguments) {
  protect_inputs(arguments.output.path, {arguments.file.path});
  protect_inputs(arguments.save, {arguments.file.path});
  if (arguments.save == "-") detail::refuse("--save needs a file. The JSON holds the model too");
  if (arguments.save && arguments.save == arguments.output.path) {
    detail::refuse("--save and --output name the same file. The certificate holds the model too");
  }
  const Certificate certificate =
      fit(arguments.file, arguments.options, Progress(arguments.threads).execution());
  if (arguments.save) model_of(certificate).save(*arguments.save);
  return arguments.output.deliver(certificate);
}

}  // namespace

void declare_fit(Command command) {
  const auto arguments = std::make_shared<FitArguments>();
  declare_threads(command, arguments->threads);
  declare_fit_table(command, arguments->file);
  declare_fit_model(command, arguments->options);
  declare_route(command, arguments->options);
  arguments->output.declare(command);
  command.option("--save FILE", arguments->save, "Also write the model, for predict");
  command.flag("--compare", arguments->options.compare,
               "Also list what the other routes would give");
  declare_file_format(command, arguments->file.format);
  command.example("riskbound fit tumours.csv --target diagnosis --method vc --save model.json");
  command.run([arguments] { return run_fit(*arguments); });
}

}  // namespace riskbound::cli
