// CSV layout, JSON Lines, .npy and weight files.
#include <riskbound/riskbound.hpp>

#include "input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace riskbound;
  const std::filesystem::path path = fuzz::as_file(fuzz::as_text(data, size));
  const std::vector<ColumnRoles> roles{{},
                                       {.label = "a"},
                                       {.id = "a", .candidate = "b", .value = "c"},
                                       {.unit = "a", .where = {"b=1"}}};
  fuzz::attempt([&] {
    const LossFiles files{{path}, {.loss = {.high = 9}}, roles[size % roles.size()]};
    const Certificate issued = certify(files, {.method = "hoeffding"}, {.threads = 1});
    if (!verify(Certificate::from_json(issued.to_json())).valid()) std::abort();
  });
  fuzz::attempt([&] { return Weights::load(path); });
  return 0;
}
