#include "jobs/certify/settings.hpp"

#include "certificate/contents.hpp"

namespace riskbound::detail {

Record to_settings(const SummaryOptions& summary, const CertifyOptions& options) {
  Record settings{{"zero_one", summary.loss.zero_one}, {"low", summary.loss.low},
                  {"high", summary.loss.high},         {"score", summary.loss.score},
                  {"baseline", summary.baseline},      {"tried", options.tried},
                  {"lambda", options.lambda},          {"classic", options.classic},
                  {"excess", options.excess}};
  settings.update({{"methods", summary.methods},
                   {"anchor", summary.anchor},
                   {"draws", summary.draws},
                   {"seed", summary.seed}});
  if (options.prior) {
    settings.set("prior",
                 Record{{"values", options.prior->values}, {"names", options.prior->names}});
  }
  return settings;
}

SummaryOptions summary_options_in(const Record& settings) {
  return {.loss = {.zero_one = settings.flag("zero_one"),
                   .low = settings.number("low"),
                   .high = settings.number("high"),
                   .score = settings.flag("score")},
          .baseline = settings.text("baseline"),
          .methods = settings.texts("methods"),
          .anchor = settings.text("anchor"),
          .draws = settings.count("draws"),
          .seed = settings.count("seed")};
}

CertifyOptions certify_options_in(const Record& settings) {
  const auto weights = [&](std::string_view key) -> std::optional<Weights> {
    if (settings.find(key) == nullptr) return std::nullopt;
    return Weights{settings.record(key).numbers("values"), settings.record(key).texts("names")};
  };
  CertifyOptions options{.method = settings.text("method"),
                         .delta = settings.number("delta"),
                         .prior = weights("prior"),
                         .posterior = weights("posterior"),
                         .lambda = settings.numbers("lambda"),
                         .classic = settings.flag("classic"),
                         .excess = settings.flag("excess"),
                         .compare = settings.flag("compare")};
  if (settings.find("tried") != nullptr) options.tried = settings.count("tried");
  return options;
}

CertifyOptions certify_options_of(const Certificate& certificate) {
  const Contents& contents = certificate.data().contents;
  Record settings = contents.details.record("settings");
  CertifyOptions options =
      certify_options_in(settings.set("method", contents.method).set("delta", contents.delta));
  if (contents.predictor == "gibbs") options.posterior = posterior_of(certificate);
  return options;
}

Record to_settings(const ColumnRoles& roles) {
  return {{"label", roles.label},   {"id", roles.id},      {"candidate", roles.candidate},
          {"value", roles.value},   {"unit", roles.unit},  {"where", roles.where},
          {"ignore", roles.ignore}, {"stack", roles.stack}};
}

ColumnRoles column_roles_in(const Record& record) {
  return {.label = record.text("label"),
          .id = record.text("id"),
          .candidate = record.text("candidate"),
          .value = record.text("value"),
          .unit = record.text("unit"),
          .where = record.texts("where"),
          .ignore = record.texts("ignore"),
          .stack = record.flag("stack")};
}

Record to_settings(const FileFormat& format) {
  return {{"encoding", format.encoding},
          {"separator", format.separator},
          {"decimal", format.decimal},
          {"header", format.header},
          {"skip_lines", format.skip_lines}};
}

FileFormat file_format_in(const Record& record) {
  return {.encoding = record.text("encoding"),
          .separator = record.text("separator"),
          .decimal = record.text("decimal"),
          .header = record.find("header") != nullptr ? std::optional(record.flag("header"))
                                                     : std::nullopt,
          .skip_lines = record.count("skip_lines")};
}

}  // namespace riskbound::detail
