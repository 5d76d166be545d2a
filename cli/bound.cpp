#include <memory>

#include <riskbound/bound.hpp>

#include "commands.hpp"
#include "common.hpp"

namespace riskbound::cli {

void declare_bound(Command command) {
  struct Arguments {
    std::string method;
    BoundOptions options;
    CertificateOutput output;
  };
  const auto arguments = std::make_shared<Arguments>();
  BoundOptions& options = arguments->options;
  command.option(
      "METHOD", arguments->method,
      "binomial, chernoff, hoeffding, hoeffding-bentkus, bernstein, empirical-bernstein;\n"
      "PAC-Bayes: catoni, linear, mcallester, quadratic, kl");
  command.required();
  command.option("--n N", options.n, "Independent examples");
  command.required();
  command.option("--empirical R", options.empirical, "Their mean loss, for a loss from 0 to 1");
  command.option("--errors K", options.errors, "Their count of errors, for a 0/1 loss");
  declare_delta(command, options.delta);
  command.option("--tried M", options.tried, "The predictor is the best of this many (1)");
  command.option("--variance V", options.variance,
                 "bernstein: a bound on the true variance, known beforehand;\n"
                 "empirical-bernstein: the unbiased sample variance (the largest possible)");
  command.group("PAC-Bayes");
  command.option("--kl KL", options.kl, "KL(posterior || prior), in nats (0)");
  command.option("--lambda L", options.lambda, "Per-example temperature, fixed beforehand");
  command.flag("--classic", options.classic, "Use 2 sqrt(n), as papers print it, for xi(n)");
  arguments->output.declare(command);
  command.example("riskbound bound binomial --n 1000 --errors 12");
  command.run([arguments] {
    return arguments->output.deliver(bound(arguments->method, arguments->options));
  });
}

}  // namespace riskbound::cli
