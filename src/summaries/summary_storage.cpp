#include "summaries/byte_codec.hpp"
#include "summaries/summary_state.hpp"
#include "support/sha256.hpp"

namespace riskbound::detail {
namespace {

constexpr std::string_view magic = "riskbound loss summary";
constexpr std::uint32_t format = 1;
constexpr std::size_t checksum_size = 64;

}  // namespace

std::string SummaryState::serialize_content() const {
  ByteWriter out;
  out.size(names_.size());
  for (const std::string& name : names_) out.text(name);
  out.flag(options_.loss.zero_one);
  out.number(options_.loss.low);
  out.number(options_.loss.high);
  out.flag(options_.loss.score);
  out.text(options_.baseline);
  out.size(options_.methods.size());
  for (const std::string& method : options_.methods) out.text(method);
  out.text(options_.anchor);
  out.size(options_.draws);
  out.size(options_.seed);
  out.size(rows());
  LossCounts::for_each([&](auto count) { out.integer(count); }, counts_);
  return out.bytes();
}

std::string SummaryState::digest() const { return sha256(serialize_content()); }

std::string SummaryState::serialize() const {
  ByteWriter version;
  version.integer(format);
  ByteWriter runs;
  for (const auto& [first, end] : rows_.runs()) {
    runs.size(first);
    runs.size(end - first);
  }
  const std::string body =
      std::string(magic) + version.bytes() + serialize_content() + runs.bytes();
  return body + sha256(body);
}

SummaryState SummaryState::deserialize(std::string_view bytes) {
  if (!bytes.starts_with(magic) || bytes.size() < magic.size() + checksum_size) {
    refuse("these bytes are no stored summary");
  }
  const std::string_view body = bytes.substr(0, bytes.size() - checksum_size);
  ByteReader in(body.substr(magic.size()));
  if (const auto found = in.integer<std::uint32_t>(); found != format) {
    refuse("the summary has format {}, and this release reads up to {}. Upgrade riskbound", found,
           format);
  }
  if (sha256(body) != bytes.substr(body.size())) refuse("the stored summary is damaged");

  std::vector<std::string> names;
  for (std::uint64_t count = in.size(); count > 0; --count) names.push_back(in.text());
  SummaryOptions options;
  options.loss.zero_one = in.flag();
  options.loss.low = in.number();
  options.loss.high = in.number();
  options.loss.score = in.flag();
  options.baseline = in.text();
  for (std::uint64_t count = in.size(); count > 0; --count) options.methods.push_back(in.text());
  options.anchor = in.text();
  options.draws = in.size();
  options.seed = in.size();
  SummaryState state(std::move(names), options);
  const std::uint64_t rows = in.size();
  LossCounts::for_each([&]<class Count>(Count& count) { count = in.integer<Count>(); },
                       state.counts_);
  while (in.remaining() > 0) {
    const std::uint64_t first = in.size();
    const std::uint64_t count = in.size();
    state.check_new_rows(first, count);
    state.rows_.insert(first, count);
  }
  if (state.rows() != rows) refuse("the stored summary is damaged");
  return state;
}

}  // namespace riskbound::detail
