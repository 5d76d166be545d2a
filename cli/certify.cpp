#include <memory>

#include <riskbound/loss_files.hpp>

#include "commands.hpp"
#include "common.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::cli {
namespace {

using Path = std::filesystem::path;

struct CertifyArguments {
  LossFiles files;
  CertifyOptions options;
  std::optional<Path> prior;
  std::optional<Path> posterior;
  std::optional<Path> save_posterior;
  CertificateOutput output;
  unsigned threads = 0;
};

void declare_loss(Command& command, LossType& loss) {
  command.group("What the values can be (declared, never inferred)");
  command.handle("--loss zero-one", "Every value is 0 or 1; this gives the tightest bound",
                 Command::Arity::one, [&loss](const auto& texts) {
                   if (!detail::find_name(std::vector<std::string>{"zero-one"}, texts[0])) {
                     detail::refuse(
                         "--loss {} is unknown. Give --loss zero-one, or --range A B for "
                         "any other loss",
                         detail::quote(texts[0]));
                   }
                   loss.zero_one = true;
                 });
  command.handle("--range A B", "Every value lies from A to B (0 1)", Command::Arity::two,
                 [&loss](const auto& texts) {
                   parse("--range", texts[0], loss.low);
                   parse("--range", texts[1], loss.high);
                 });
  command.flag("--score", loss.score, "Higher is better: the claim is a lower bound");
}

void declare_roles(Command& command, ColumnRoles& roles) {
  command.group("Columns");
  command.option("--label COL", roles.label, "The true label; the other columns are predictions");
  command.option("--id COL", roles.id, "Names the example; files and long tables are joined on it");
  command.option("--candidate COL", roles.candidate, "In a long table, names the candidate");
  command.option("--value COL", roles.value, "The one column that holds the loss");
  command.option("--unit COL", roles.unit,
                 "Rows that share this value are averaged into one example");
  command.option("--where COL=VALUE", roles.where, "Read only these rows; may be repeated",
                 Command::Arity::repeated);
  command.option("--ignore A,B,...", roles.ignore, "Columns that are no candidates",
                 Command::Arity::repeated);
  command.flag("--stack", roles.stack,
               "The files are more rows of one table, not a candidate each");
}

void declare_claim(Command& command, CertifyArguments& arguments) {
  CertifyOptions& options = arguments.options;
  command.group("The claim (choose these before you see the losses)");
  declare_delta(command, options.delta);
  command.option(
      "--method NAME", options.method,
      "auto, binomial, betting, anytime, hoeffding-bentkus, chernoff, hoeffding,\n"
      "bernstein, empirical-bernstein; PAC-Bayes: catoni, kl, linear, mcallester, quadratic;\n"
      "for candidates that are alike: anchor, rademacher, rademacher-variance, massart, dudley");
  command.option("--tried M", options.tried, "Candidates tried in all, those left out included");
  command.option("--prior FILE", arguments.prior, "Weights of the candidates (equal)");
  command.option("--posterior FILE", arguments.posterior,
                 "PAC-Bayes: the weights to certify (the best)");
  command.option("--lambda L[,L...]", options.lambda,
                 "catoni, linear: per-example temperature, or a grid that shares delta",
                 Command::Arity::repeated);
  command.flag("--classic", options.classic, "Use 2 sqrt(n), as papers print it, for xi(n)");
  SummaryOptions& summary = arguments.files.summary;
  command.option("--anchor NAME", summary.anchor,
                 "The candidate that others are measured from (each row's majority or mean)");
  command.option("--draws T", summary.draws, "Rademacher: how many draws of signs (256)");
  command.option("--seed S", summary.seed, "Rademacher: fixes the signs (0)");
  command.option("--baseline NAME", summary.baseline,
                 "Also bound how much better the winner is than this candidate");
  command.flag("--excess", options.excess,
               "Also bound the winner's excess risk over the best candidate");
}

Exit run_certify(CertifyArguments& arguments) {
  std::vector<Path> inputs = arguments.files.paths;
  if (arguments.prior)
    arguments.options.prior = Weights::load(inputs.emplace_back(*arguments.prior));
  if (arguments.posterior) {
    arguments.options.posterior = Weights::load(inputs.emplace_back(*arguments.posterior));
  }
  protect_inputs(arguments.output.path, inputs);
  protect_inputs(arguments.save_posterior, inputs);
  const Certificate certificate =
      certify(arguments.files, arguments.options, Progress(arguments.threads).execution());
  if (arguments.save_posterior) posterior_of(certificate).save(*arguments.save_posterior);
  return arguments.output.deliver(certificate);
}

}  // namespace

void declare_certify(Command command) {
  const auto arguments = std::make_shared<CertifyArguments>();
  command.option("FILE", arguments->files.paths,
                 "One row an example, one column a candidate: CSV, TSV, JSON Lines or .npy,\n"
                 "gzipped or not; - is standard input",
                 Command::Arity::many);
  command.required();
  declare_threads(command, arguments->threads);
  declare_loss(command, arguments->files.summary.loss);
  declare_claim(command, *arguments);
  declare_roles(command, arguments->files.roles);
  arguments->output.declare(command);
  command.flag("--compare", arguments->options.compare, "Also list what other methods would give");
  command.option("--save-posterior FILE", arguments->save_posterior, "Write the posterior, as CSV");
  declare_file_format(command, arguments->files.format);
  command.example("riskbound certify losses.csv --loss zero-one --output certificate.json");
  command.run([arguments] { return run_certify(*arguments); });
}

}  // namespace riskbound::cli
