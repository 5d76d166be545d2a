#include "jobs/report.hpp"

#include <memory>

#include "certificate/document.hpp"
#include "commands.hpp"
#include "common.hpp"
#include "io/atomic_file.hpp"
#include "io/byte_source.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace riskbound::cli {
namespace {

struct ReportArguments {
  std::filesystem::path result;
  std::optional<std::filesystem::path> output;
  bool json = false;
};

Exit run_report(const ReportArguments& arguments) {
  protect_inputs(arguments.output, {arguments.result});
  const detail::Report made = detail::make_report(
      detail::read_document(arguments.result),
      arguments.result == "-" ? "standard input" : detail::printable(arguments.result.string()));
  const std::string page = detail::as_page(made.title, made.content);
  const bool to_file = arguments.output && arguments.output != "-";
  if (to_file) detail::write_atomically(*arguments.output, page);
  if (arguments.json) {
    detail::Record summary{
        {"format", detail::json_format}, {"job", "report"}, {"valid", made.valid}};
    for (const char* key : {"kind", "method", "n", "bound", "empirical", "delta", "selected"}) {
      const detail::Value* value = made.result.find(key);
      if (value != nullptr && made.valid) summary.set(key, *value);
    }
    print(detail::to_json_text(to_file ? summary.set("output", arguments.output->string())
                                       : summary.set("html", page)));
  } else {
    print(to_file ? "Wrote " + detail::printable(arguments.output->string()) + ".\n" : page);
  }
  if (made.valid) return Exit::done;
  print_notes(std::vector<std::string>{"The certificate is NOT VALID, and the report says why."});
  return Exit::not_met;
}

}  // namespace

void declare_report(Command command) {
  const auto arguments = std::make_shared<ReportArguments>();
  command.option("RESULT", arguments->result, "The JSON of any result; - is standard input");
  command.required();
  command.option("--output FILE", arguments->output, "Where the page goes (standard output)");
  declare_json(command, arguments->json);
  command.example("riskbound report certificate.json --output report.html");
  command.run([arguments] { return run_report(*arguments); });
}

}  // namespace riskbound::cli
