#include <memory>

#include <riskbound/audit.hpp>

#include "commands.hpp"
#include "common.hpp"

namespace riskbound::cli {

void declare_audit(Command command) {
  struct Arguments {
    AuditOptions options;
    unsigned threads = 0;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  AuditOptions& options = arguments->options;
  command.flag("--quick", options.quick, "Take a few seconds, not a minute or two");
  command.option("--method NAME", options.method, "Audit only this one (all)");
  declare_delta(command, options.delta);
  command.option("--seed S", options.seed, "Fixes the simulated samples (0)");
  command.option("--lower-by F", options.lower_by,
                 "Plant a fault: take this share off every gap, and see the audit fail");
  declare_threads(command, arguments->threads);
  declare_json(command, arguments->json);
  command.example("riskbound audit --quick");
  command.run([arguments] {
    const Audit result = audit(arguments->options, {.threads = arguments->threads});
    print(arguments->json ? result.to_json() : result.to_text());
    return result.passed() ? Exit::done : Exit::not_met;
  });
}

}  // namespace riskbound::cli
