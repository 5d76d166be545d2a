#include <fmt/core.h>

#include "numeric/decimal.hpp"
#include "report/certificate_text.hpp"
#include "report/html/charts.hpp"
#include "report/html/sections.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

Html claim_header(const Contents& contents) {
  const Claim& headline = contents.claims.front();
  Html header = element(R"(p class="kind")", "Certificate") +
                element("h1", fmt::format("With probability {}, {}.",
                                          confidence_text(contents.delta), claim_text(headline)));
  for (const Claim& claim : std::span(contents.claims).subspan(1)) {
    header += element("p", fmt::format("Together with that, {} (measured: {}).", claim_text(claim),
                                       measured_text(claim)));
  }
  if (headline.is_vacuous()) {
    header += element(R"(p class="warning")", "This bound is vacuous: it holds for any predictor.");
  }
  const Value* const measure = contents.details.find("measure");
  return header +
         key_figures({{"Certified", bound_text(headline)},
                      {"Measured", measured_text(headline)},
                      {"Examples", with_commas(contents.n)},
                      {"Method", contents.method}}) +
         (measure != nullptr ? caption("What was measured is " + measure->text("measure") + ".")
                             : Html());
}

Html gap_table(const Contents& contents) {
  if (contents.gap.empty()) return {};
  const Claim& claim = contents.claims.front();
  const double origin = std::min(claim.scale.at_zero, claim.scale.at_one);
  const Axis axis({origin, claim.empirical, claim.bound});
  std::vector<Cells> rows{
      {"Measured", measured_text(claim), bar(axis, origin, claim.empirical, "grey")}};
  double reached = claim.empirical;
  for (const GapPart& part : contents.gap) {
    const double step = claim.scale.falls() ? -part.amount : part.amount;
    rows.push_back(
        {part.source, fmt::format("{:+.3g}", step), bar(axis, reached, reached + step, "orange")});
    reached += step;
  }
  rows.push_back({element("b", "Certified"), element("b", bound_text(claim)),
                  bar(axis, origin, claim.bound, "blue")});
  return table({{"Source"}, {"Amount", "number"}, {"", "plot"}}, rows);
}

Html delta_table(const Contents& contents) {
  const Axis axis({0, contents.delta});
  std::vector<Cells> rows;
  double spent = 0;
  for (const Claim& claim : contents.claims) {
    if (claim.delta == 0) continue;
    rows.push_back(
        {claim.spent_on, plain_number(claim.delta), bar(axis, spent, spent + claim.delta, "blue")});
    spent += claim.delta;
  }
  return caption(
             fmt::format("δ = {} is the chance, over samples, that the procedure makes any false "
                         "claim.",
                         contents.delta)) +
         table({{"Spent on"}, {"Share", "number"}, {"", "plot"}}, rows);
}

Html comparison_table(const Contents& contents) {
  if (contents.comparison.empty()) return {};
  const Claim& claim = contents.claims.front();
  const double origin = std::min(claim.scale.at_zero, claim.scale.at_one);
  std::vector<double> ends{origin};
  for (const Alternative& other : contents.comparison) ends.push_back(other.bound);
  const Axis axis(ends);
  std::vector<Cells> rows;
  for (const Alternative& other : contents.comparison) {
    rows.push_back(
        {other.method, other.predictor, outward_text(other.bound, claim),
         bar(axis, origin, other.bound, other.method == contents.method ? "blue" : "grey")});
  }
  return caption(
             "The best of this table is no certificate: the method must be chosen before the "
             "data are seen.") +
         table({{"Method"}, {"Predictor"}, {"Would give", "number"}, {"", "plot"}}, rows);
}

Html provenance(const CertificateData& certificate) {
  Record facts;
  for (const Claim& claim : certificate.contents.claims) {
    facts.set(claim.quantity, Record{{"theorem", claim.theorem}}.update(claim.inputs));
  }
  for (const char* key : {"data", "riskbound", "seal"}) {
    if (const Value* value = certificate.document.find(key)) facts.set(key, *value);
  }
  Html checks =
      "When this page was made, each claim followed from the inputs below, and the certificate was "
      "unedited. ";
  checks += certificate.document.find("data") != nullptr
                ? "To check those inputs against the data, run " +
                      element("code", "riskbound verify CERTIFICATE.json --data FILE") + "."
                : "The inputs themselves are its author's word.";
  return element("p", checks) + record_tables(facts);
}

}  // namespace

Html certificate_sections(const CertificateData& certificate) {
  const Contents& contents = certificate.contents;
  const Claim& headline = contents.claims.front();
  return claim_header(contents) +
         section(
             "What the author vouches for",
             bullets(contents.assumptions) +
                 caption("No program can check these. If one is false, the claim may be too.")) +
         section("Notes", bullets(contents.notes)) +
         section("Where the gap comes from", gap_table(contents)) +
         section("How δ was spent", delta_table(contents)) + candidate_section(contents) +
         posterior_section(contents) + section("Methods side by side", comparison_table(contents)) +
         sample_size_section(headline) + temperature_section(headline) +
         section("For the reviewer", provenance(certificate));
}

Html invalid_sections(const std::vector<std::string>& failures) {
  return element(R"(p class="kind")", "Failed verification") +
         element("h1", "This certificate is not valid.") +
         element(R"(div class="warning")", bullets(failures)) +
         element("p", "Rely on none of its claims. Certify the data again.");
}

}  // namespace riskbound::detail
