// Certificates and every other JSON that we read.
#include <riskbound/riskbound.hpp>

#include "certificate/document.hpp"
#include "input.hpp"
#include "support/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace riskbound;
  fuzz::attempt([&] {
    // With a fresh seal, a changed certificate reaches the theorems and the plots.
    detail::Record document = detail::parse_json(fuzz::as_text(data, size)).record("");
    const std::string json = detail::to_json_text(document.set("seal", detail::seal_of(document)));
    fuzz::attempt([&] { return Certificate::from_json(json).to_text(); });
    fuzz::attempt([&] { return report(json); });
  });
  return 0;
}
