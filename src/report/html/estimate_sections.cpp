#include <fmt/core.h>

#include "report/html/sections.hpp"

namespace riskbound::detail {

Html estimate_sections(const Record& estimate) {
  Record rest = estimate;
  for (const char* key : {"format", "kind", "notes"}) rest.erase(key);
  const bool has_notes = estimate.find("notes") != nullptr;
  return element(R"(p class="kind")", "A result, not a certificate") +
         element("h1", fmt::format("{}: {}", estimate.text("job"), estimate.text("method"))) +
         section("Notes", has_notes ? bullets(estimate.texts("notes")) : Html()) +
         section("Figures", record_tables(rest));
}

}  // namespace riskbound::detail
