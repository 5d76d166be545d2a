// `vote` on a table, and again for `verify`.
#include <riskbound/weighted_vote.hpp>

#include "io/votes/read_votes.hpp"
#include "jobs/certify/settings.hpp"
#include "jobs/verify_repeat.hpp"
#include "jobs/vote/vote_job.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {

Certificate vote_on_table(TableReader& table, const VoteFile& file, const VoteOptions& options,
                          const Execution& execution) {
  check_vote_options(options, file.out_of_bag);
  const VotesRead read = read_votes(table, file, execution);
  Contents contents = certify_votes(read.summary, options, execution);
  contents.notes.insert(contents.notes.begin(), read.notes.begin(), read.notes.end());

  Record settings = contents.details.record("settings");
  settings.update({{"label", file.label},
                   {"id", file.id},
                   {"ignore", file.ignore},
                   {"file_format", to_settings(file.format)}});
  Record data = contents.details.record("data");
  if (const std::string digest = table.digest(); !digest.empty()) {
    data.set("files", List{Record{{"name", file.path.filename().string()}, {"sha256", digest}}});
  }
  contents.details.update({{"settings", settings}, {"data", data}});
  return issue(std::move(contents));
}

VoteFile vote_file_in(const Record& settings, std::filesystem::path path) {
  VoteFile file{
      .path = std::move(path), .label = "label", .out_of_bag = settings.flag("out_of_bag")};
  if (settings.find("label") == nullptr) return file;  // The certificate came from a summary.
  file.label = settings.text("label");
  file.id = settings.text("id");
  file.ignore = settings.texts("ignore");
  file.format = file_format_in(settings.record("file_format"));
  return file;
}

VoteOptions vote_options_of(const Certificate& certificate) {
  const WeightedVote recorded = vote_of(certificate);
  const Record& settings = certificate.data().contents.details.record("settings");
  VoteOptions options{.method = certificate.method(),
                      .delta = certificate.delta(),
                      .classic = settings.flag("classic")};
  if (settings.text("weights") != "uniform") options.weights = recorded.weights();
  return options;
}

Certificate repeat_vote(const Certificate& certificate,
                        const std::vector<std::filesystem::path>& paths,
                        const Execution& execution) {
  if (paths.size() != 1) refuse("a vote comes from one file, not {}", paths.size());
  return vote(vote_file_in(certificate.data().contents.details.record("settings"), paths[0]),
              vote_options_of(certificate), execution);
}

}  // namespace riskbound::detail

namespace riskbound {

Certificate vote(const VoteFile& file, const VoteOptions& options, const Execution& execution) {
  const auto table = detail::open_table(file.path, file.format, detail::hints_for(file));
  return detail::vote_on_table(*table, file, options, execution);
}

Verification verify(const Certificate& certificate, const VoteSummary& votes,
                    const Execution& execution) {
  return detail::verify_by_repeating(
      certificate, [&] { return vote(votes, detail::vote_options_of(certificate), execution); });
}

}  // namespace riskbound
