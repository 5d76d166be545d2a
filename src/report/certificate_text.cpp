#include "report/certificate_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "numeric/decimal.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

int digits_for(const Claim& claim) {
  const double resolution = std::abs(claim.bound / (claim.bound - claim.empirical));
  return resolution > 100 && resolution < 1e12 ? static_cast<int>(std::log10(resolution)) + 3 : 4;
}

void add_section(std::string& text, std::string_view title, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    text += fmt::format("  {:<10} {}\n", &line == lines.data() ? title : "", printable(line));
  }
}

std::vector<std::string> gap_lines(const Contents& contents) {
  std::vector<std::string> lines;
  lines.reserve(contents.gap.size());
  for (const GapPart& part : contents.gap) {
    lines.push_back(fmt::format("{:.3g} from {}", part.amount, part.source));
  }
  return lines;
}

std::string comparison_text(const Contents& contents) {
  if (contents.comparison.empty()) return {};
  std::string text = fmt::format("\n  {:<22}{:<12}{}\n", "Method", "Would give", "Predictor");
  for (const Alternative& other : contents.comparison) {
    text +=
        fmt::format("  {:<21} {:<11} {}\n", printable(other.method),
                    outward_text(other.bound, contents.claims.front()), printable(other.predictor));
  }
  return text +
         "  The best of this table is no certificate: choose the method before you see the data.\n";
}

}  // namespace

std::string outward_text(double bound, const Claim& claim) {
  return to_decimal(bound, claim.scale.falls() ? Rounding::down : Rounding::up, digits_for(claim));
}

std::string measured_text(const Claim& claim) {
  return fmt::format("{:.{}g}", claim.empirical, digits_for(claim));
}

std::string bound_text(const Claim& claim) { return outward_text(claim.bound, claim); }

std::string claim_text(const Claim& claim) {
  return fmt::format("{} is at {} {}", printable(claim.subject),
                     claim.scale.falls() ? "least" : "most", bound_text(claim));
}

std::string certificate_text(const Contents& contents) {
  const Claim& headline = contents.claims.front();
  std::string text =
      fmt::format("With probability {}, {}", confidence_text(contents.delta), claim_text(headline));
  std::vector<std::string> spending;
  for (const Claim& claim : contents.claims) {
    if (&claim != &headline) {
      text += fmt::format(",\nand {} (measured: {})", claim_text(claim), measured_text(claim));
    }
    if (claim.delta > 0)
      spending.push_back(fmt::format("{:.4g} on {}", claim.delta, claim.spent_on));
  }
  text += ".\n";
  if (headline.is_vacuous()) text += "This bound is vacuous: it holds for any predictor.\n";
  text += '\n';
  std::string measured = measured_text(headline) + " on " + counted(contents.n, "example");
  if (contents.details.find("measure") != nullptr)
    measured += ": " + contents.details.text("measure");
  add_section(text, "Measured", {measured});
  add_section(text, "Gap", gap_lines(contents));
  add_section(text, "Method", {contents.method});
  add_section(text, "Delta", spending);
  add_section(text, "You vouch", contents.assumptions);
  return text + comparison_text(contents);
}

}  // namespace riskbound::detail
