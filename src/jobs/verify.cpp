#include <unistd.h>

#include <riskbound/verify.hpp>

#include "certificate/document.hpp"
#include "jobs/certify/settings.hpp"
#include "jobs/certify/tables.hpp"
#include "jobs/fit/fit.hpp"
#include "jobs/verify_repeat.hpp"
#include "jobs/vote/vote_job.hpp"
#include "numeric/decimal.hpp"
#include "report/certificate_text.hpp"
#include "support/json.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound {

using namespace detail;
using Paths = std::vector<std::filesystem::path>;

namespace {

/// A shell may list the same files in another order, which would reorder the candidates.
Paths in_recorded_order(Paths paths, const Record& data) {
  if (data.find("files") == nullptr) return paths;
  const List& files = data.list("files");
  std::ranges::stable_sort(paths, {}, [&](const std::filesystem::path& path) {
    return std::ranges::find_if(files, [&](const Value& file) {
      return file.record("files").text("name") == path.filename();
    });
  });
  return paths;
}

/// Runs the job that issued the certificate, with its settings, on these files.
Certificate repeat_job(const Certificate& certificate, const Paths& paths,
                       const Execution& execution) {
  const std::string& job = certificate.data().contents.job;
  if (job == "certify") {
    return certify(loss_files_of(certificate, paths), certify_options_of(certificate), execution);
  }
  if (job == "fit") return repeat_fit(certificate, paths, execution);
  if (job == "vote") return repeat_vote(certificate, paths, execution);
  refuse("a certificate from {} cannot be repeated from files", quote(job));
}

}  // namespace

Verification verify(const Certificate& certificate) {
  const CertificateData& data = certificate.data();
  Verification result{.certificate = certificate, .failures = find_faults(data.contents)};
  if (result.failures.empty()) {
    result.passed = {"each claim follows from its recorded inputs", "the shares of delta add up"};
  }
  for (const std::string& key : contradictory_keys(data)) {
    result.failures.push_back(fmt::format("{} contradicts the claims", quote(key)));
  }
  const Value* const seal = data.document.find("seal");
  if (seal != nullptr && seal->text("seal") == seal_of(data.document)) {
    result.passed.emplace_back("the certificate is as it was issued");
  } else {
    result.failures.emplace_back("the certificate was edited after it was issued");
  }
  return result;
}

Verification verify(const Certificate& certificate, const LossSummary& losses,
                    const Execution& execution) {
  return verify_by_repeating(
      certificate, [&] { return certify(losses, certify_options_of(certificate), execution); });
}

Verification verify(const Certificate& certificate, const Paths& data, const Execution& execution) {
  for (const auto& path : data) {
    if (path != "-" && access(path.c_str(), R_OK) != 0) {
      refuse("cannot open {}: {}", printable(path.string()),
             std::generic_category().message(errno));
    }
  }
  return verify_by_repeating(certificate, [&] {
    const Record& recorded = certificate.data().contents.details.record("data");
    return repeat_job(certificate, in_recorded_order(data, recorded), execution);
  });
}

std::string Verification::to_text() const {
  const Contents& contents = certificate.data().contents;
  std::string text =
      valid() ? fmt::format("Valid: with probability {}, {}.\n", confidence_text(contents.delta),
                            claim_text(contents.claims.front()))
              : "NOT VALID.\n";
  for (const std::string& failure : failures) text += "  FAILED  " + printable(failure) + "\n";
  for (const std::string& check : passed) text += "  ok      " + check + "\n";
  if (!valid()) return text;
  const bool has_unchecked_data = !data_checked && contents.details.find("data") != nullptr;
  return text + (has_unchecked_data
                     ? "Not checked: the data (give --data), and the assumptions.\n"
                     : "Not checked: the assumptions, which its author vouches for.\n");
}

std::string Verification::to_json() const {
  Record result{{"format", json_format},
                {"kind", "certificate"},
                {"job", "verify"},
                {"valid", valid()},
                {"data_checked", data_checked},
                {"method", certificate.method()},
                {"n", certificate.n()},
                // A bound that failed must not be read as one.
                {"bound", valid() ? Value(certificate.bound()) : Value()},
                {"empirical", certificate.empirical()},
                {"delta", certificate.delta()},
                {"passed", passed},
                {"failures", failures}};
  if (certificate.selected()) result.set("selected", certificate.selected());
  return to_json_text(result);
}

}  // namespace riskbound
