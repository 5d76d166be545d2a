#include <memory>

#include <riskbound/plan.hpp>

#include "commands.hpp"
#include "common.hpp"

namespace riskbound::cli {

void declare_plan(Command command) {
  struct Arguments {
    PlanOptions options;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  PlanOptions& options = arguments->options;
  command.option("--target U", options.target, "The risk to be certified");
  command.required();
  command.option("--empirical R", options.empirical, "The mean loss that you expect to measure");
  command.required();
  command.option("--tried M", options.tried, "Candidates from which the best will be picked (1)");
  declare_delta(command, options.delta);
  declare_json(command, arguments->json);
  command.example("riskbound plan --target 0.05 --empirical 0.03 --tried 100");
  command.run([arguments] {
    const Plan result = plan(arguments->options);
    print(arguments->json ? result.to_json() : result.to_text());
    return Exit::done;
  });
}

}  // namespace riskbound::cli
