#include <memory>

#include <riskbound/vote.hpp>
#include <riskbound/weighted_vote.hpp>

#include "commands.hpp"
#include "common.hpp"
#include "jobs/vote/vote_job.hpp"

namespace riskbound::cli {
namespace {

struct VoteArguments {
  VoteFile file;
  VoteOptions options;
  std::string weights = "uniform";
  std::optional<std::filesystem::path> save;
  CertificateOutput output;
  unsigned threads = 0;
};

Exit run_vote(VoteArguments& arguments) {
  const std::vector<std::filesystem::path> inputs{arguments.file.path, arguments.weights};
  arguments.options.weights = detail::vote_weights_from(arguments.weights);
  protect_inputs(arguments.output.path, inputs);
  protect_inputs(arguments.save, inputs);
  const Certificate certificate =
      vote(arguments.file, arguments.options, Progress(arguments.threads).execution());
  if (arguments.save) vote_of(certificate).save(*arguments.save);
  return arguments.output.deliver(certificate);
}

}  // namespace

void declare_vote(Command command) {
  const auto arguments = std::make_shared<VoteArguments>();
  VoteFile& file = arguments->file;
  VoteOptions& options = arguments->options;
  command.option("FILE", file.path,
                 "One row an example, one column a voter's predictions: CSV, TSV, JSON Lines or\n"
                 ".npy, gzipped or not; - is standard input");
  command.required();
  command.option("--label COL", file.label, "The true label");
  command.required();
  command.flag("--out-of-bag", file.out_of_bag,
               "These are training rows; an empty cell means that the voter trained on that row");
  command.option("--id COL", file.id, "Names the example");
  command.option("--ignore A,B,...", file.ignore, "Columns that are no voters",
                 Command::Arity::repeated);
  declare_threads(command, arguments->threads);
  command.group("The claim (choose these before you see the predictions)");
  declare_delta(command, options.delta);
  command.option("--method NAME", options.method,
                 "tandem (the default), first-order, cctnd; hold-out, for equal weights on\n"
                 "held-out rows, where it is much the tightest");
  command.option("--weights W", arguments->weights,
                 "uniform (the default), optimised, or a file of weights");
  command.flag("--classic", options.classic, "Use 2 sqrt(n), as papers print it, for xi(n)");
  arguments->output.declare(command);
  command.flag("--compare", options.compare, "Also list what other methods would give");
  command.option("--save MODEL.json", arguments->save, "Write the weighted vote, for predict");
  declare_file_format(command, file.format);
  command.example(
      "riskbound vote trees.csv --label y --out-of-bag --weights optimised --save vote.json");
  command.run([arguments] { return run_vote(*arguments); });
}

}  // namespace riskbound::cli
