#include <memory>

#include <riskbound/bound.hpp>

#include "commands.hpp"
#include "common.hpp"

namespace riskbound::cli {
namespace {

void declare_class(Command& command, ClassOptions& known) {
  command.group("net: a cover of the class, and how the loss varies over a cell");
  command.option("--covering N", known.covering, "The size of a cover of radius epsilon");
  command.option("--log-covering L", known.log_covering, "Or its natural logarithm");
  command.option("--dimension D", known.dimension, "Or the parameters' count, and where they lie:");
  command.option("--radius B", known.radius, "in a ball, of any norm");
  command.option("--side W", known.side, "or in a cube, with distances in the sup norm");
  command.option("--epsilon E", known.epsilon,
                 "The cover's radius (the best, where it can be chosen)");
  command.option("--lipschitz G", known.lipschitz, "No loss changes by more than G distance^A");
  command.option("--exponent A", known.exponent, "(1)");
  command.option("--modulus W", known.modulus,
                 "Or by more than W over epsilon; 0 if the measured loss is an envelope");
  command.group("Any class or algorithm");
  command.option("--vc-dimension D", known.vc_dimension, "vc: that of the class");
  command.option("--rademacher A", known.rademacher,
                 "rademacher: the losses' average on this sample");
  command.flag("--expected", known.expected,
               "That average is the mean over samples, which is tighter");
  command.option("--beta B", known.beta, "stability: replacing an example changes no loss by more");
  command.option("--max-loss M", known.max_loss, "The loss is from 0 to M (1)");
  command.flag("--excess", known.excess, "Also bound the excess risk over the best of the class");
  command.option("--suboptimality H", known.suboptimality,
                 "For that, no member's mean loss is more than H below this one's (0)");
}

}  // namespace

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
      "PAC-Bayes: catoni, linear, mcallester, quadratic, kl;\n"
      "a class or an algorithm: net, vc, rademacher, stability");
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
  declare_class(command, options.of_class);
  arguments->output.declare(command);
  command.example("riskbound bound binomial --n 1000 --errors 12");
  command.run([arguments] {
    return arguments->output.deliver(bound(arguments->method, arguments->options));
  });
}

}  // namespace riskbound::cli
