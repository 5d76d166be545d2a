#include "jobs/report.hpp"

#include <riskbound/report.hpp>
#include <riskbound/verify.hpp>

#include "certificate/document.hpp"
#include "report/html/sections.hpp"
#include "support/json.hpp"
#include "support/refuse.hpp"

namespace riskbound::detail {
namespace {

Report report_on(const Record& result) {
  check_format(result);
  const std::string title =
      fmt::format("riskbound {}: {}", result.text("job"), result.text("method"));
  // What `verify` prints is of the kind "certificate", but holds a verdict in place of claims.
  if (result.text("kind") != "certificate" || result.text("job") == "verify") {
    return {title, estimate_sections(result), true, result};
  }
  const Certificate certificate({from_document(result), result});
  const Verification checked = verify(certificate);
  return {title,
          checked.valid() ? certificate_sections(certificate.data())
                          : invalid_sections(checked.failures),
          checked.valid(), result};
}

}  // namespace

Report make_report(std::string_view result_json, std::string_view source) {
  try {
    return report_on(parse_json(result_json).record("the document"));
  } catch (const InputError& error) {
    refuse("{} cannot be read as a result that --output or --json wrote: {}", source, error.what());
  }
}

}  // namespace riskbound::detail

namespace riskbound {

std::string report(std::string_view result_json) {
  const detail::Report made = detail::make_report(result_json, "the text");
  return detail::as_page(made.title, made.content);
}

}  // namespace riskbound
