#include <memory>

#include <riskbound/verify.hpp>

#include "commands.hpp"
#include "common.hpp"

namespace riskbound::cli {

void declare_verify(Command command) {
  struct Arguments {
    std::filesystem::path certificate;
    std::vector<std::filesystem::path> data;
    unsigned threads = 0;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  command.option("CERTIFICATE", arguments->certificate, "The JSON that --output wrote");
  command.required();
  command.option("--data FILE...", arguments->data, "Also recompute the claims from these files",
                 Command::Arity::many);
  declare_threads(command, arguments->threads);
  declare_json(command, arguments->json);
  command.example("riskbound verify certificate.json --data losses.csv");
  command.run([arguments] {
    const Certificate certificate = Certificate::load(arguments->certificate);
    const Verification result =
        arguments->data.empty()
            ? verify(certificate)
            : verify(certificate, arguments->data, Progress(arguments->threads).execution());
    print(arguments->json ? result.to_json() : result.to_text());
    return result.valid() ? Exit::done : Exit::not_met;
  });
}

}  // namespace riskbound::cli
