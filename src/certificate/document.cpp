#include "certificate/document.hpp"

#include <riskbound/version.hpp>

#include "support/json.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

const char* direction_of(const Claim& claim) { return claim.scale.falls() ? "lower" : "upper"; }

Record to_record(const Claim& claim) {
  return {{"quantity", claim.quantity},
          {"subject", claim.subject},
          {"direction", direction_of(claim)},
          {"bound", claim.bound},
          {"empirical", claim.empirical},
          {"delta", claim.delta},
          {"spent_on", claim.spent_on},
          {"theorem", claim.theorem},
          {"inputs", claim.inputs},
          {"unit_bound", claim.unit_bound},
          {"scale", Record{{"at_zero", claim.scale.at_zero}, {"at_one", claim.scale.at_one}}}};
}

Record to_record(const GapPart& part) { return {{"source", part.source}, {"amount", part.amount}}; }

Record to_record(const Alternative& other) {
  return {{"method", other.method}, {"predictor", other.predictor}, {"would_give", other.bound}};
}

template <class T>
List to_list(const std::vector<T>& items) {
  List list;
  for (const T& item : items) list.emplace_back(to_record(item));
  return list;
}

Claim to_claim(const Record& record) {
  const Record& scale = record.record("scale");
  return {.quantity = record.text("quantity"),
          .subject = record.text("subject"),
          .theorem = record.text("theorem"),
          .inputs = record.record("inputs"),
          .delta = record.number("delta"),
          .spent_on = record.text("spent_on"),
          .scale = {scale.number("at_zero"), scale.number("at_one")},
          .empirical = record.number("empirical"),
          .unit_bound = record.number("unit_bound"),
          .bound = record.number("bound")};
}

/// The headline claim again, at the top level, where programs look first.
Record headline_of(const Contents& contents) {
  const Claim& claim = contents.claims.at(0);
  return {{"bound", claim.bound},
          {"direction", direction_of(claim)},
          {"vacuous", claim.is_vacuous()},
          {"empirical", claim.empirical}};
}

Record without_details(const Contents& contents) {
  Record document{{"format", json_format},
                  {"kind", "certificate"},
                  {"job", contents.job},
                  {"method", contents.method},
                  {"predictor", contents.predictor}};
  if (contents.selected) document.set("selected", contents.selected);
  document.update(headline_of(contents))
      .update({{"n", contents.n},
               {"delta", contents.delta},
               {"claims", to_list(contents.claims)},
               {"gap", to_list(contents.gap)},
               {"assumptions", contents.assumptions},
               {"notes", contents.notes}});
  if (!contents.comparison.empty()) {
    document.set(
        "comparison",
        Record{{"warning", "These are not claims, and the best of them is no certificate."},
               {"methods", to_list(contents.comparison)}});
  }
  return document;
}

}  // namespace

void check_format(const Record& result) {
  if (result.count("format") != json_format) {
    refuse("it has format {}, and this release reads up to {}. Upgrade riskbound",
           result.count("format"), json_format);
  }
}

std::string seal_of(Record document) {
  document.erase("seal");
  return digest_of(std::move(document));
}

Record to_document(const Contents& contents) {
  Record document = without_details(contents);
  document.update(contents.details).set("riskbound", version);
  return document.set("seal", seal_of(document));
}

Contents from_document(const Record& document) {
  if (document.text("kind") != "certificate")
    refuse("its kind is {}", quote(document.text("kind")));
  check_format(document);
  Contents contents{.job = document.text("job"),
                    .method = document.text("method"),
                    .predictor = document.text("predictor"),
                    .n = document.count("n"),
                    .delta = document.number("delta"),
                    .assumptions = document.texts("assumptions"),
                    .notes = document.texts("notes"),
                    .details = document};
  if (document.find("selected") != nullptr) contents.selected = document.text("selected");
  for (const Value& claim : document.list("claims")) {
    contents.claims.push_back(to_claim(claim.record("claims")));
  }
  if (contents.claims.empty()) refuse("it has no claims");
  for (const Value& item : document.list("gap")) {
    const Record& part = item.record("gap");
    contents.gap.push_back({part.text("source"), part.number("amount")});
  }
  if (document.find("comparison") != nullptr) {
    for (const Value& item : document.record("comparison").list("methods")) {
      const Record& other = item.record("methods");
      contents.comparison.push_back(
          {other.text("method"), other.text("predictor"), other.number("would_give")});
    }
  }
  const Record known = without_details(contents).update({{"riskbound", {}}, {"seal", {}}});
  for (const Field& field : known.fields()) contents.details.erase(field.key);
  return contents;
}

std::vector<std::string> contradictory_keys(const CertificateData& data) {
  std::vector<std::string> keys;
  const Record expected = headline_of(data.contents).set("claims", to_list(data.contents.claims));
  for (const Field& field : expected.fields()) {
    const Value* const found = data.document.find(field.key);
    if (found == nullptr || digest_of(*found) != digest_of(field.value)) keys.push_back(field.key);
  }
  return keys;
}

}  // namespace riskbound::detail
