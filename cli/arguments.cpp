#include <charconv>
#include <cmath>
#include <limits>

#include "command.hpp"
#include "io/cell_text.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::cli {

using detail::quote;
using detail::refuse;

void parse(const std::string& /*option*/, const std::string& text, std::string& target) {
  target = text;
}

void parse(const std::string& option, const std::string& text, std::filesystem::path& target) {
  if (text.empty()) refuse("{} needs a file name", option);
  target = text;
}

void parse(const std::string& option, const std::string& text, double& target) {
  const auto number = detail::parse_number(detail::trimmed(text), detail::DecimalMark::unknown);
  if (!number) refuse("{} {} is not a number, such as 0.05", option, quote(text));
  target = *number;
}

void parse(const std::string& option, const std::string& text, std::uint64_t& target) {
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, target);
  if (error == std::errc{} && end == last) return;
  const auto number = detail::parse_number(text, detail::DecimalMark::point);  // 1e6, 10,000
  if (!number || *number < 0 || *number >= 0x1p64 || *number != std::floor(*number)) {
    refuse("{} {} must be a whole number, from 0 to 1e19", option, quote(text));
  }
  target = static_cast<std::uint64_t>(*number);
}

void parse(const std::string& option, const std::string& text, unsigned& target) {
  std::uint64_t wide = 0;
  parse(option, text, wide);
  if (wide > std::numeric_limits<unsigned>::max()) refuse("{} {} is too large", option, text);
  target = static_cast<unsigned>(wide);
}

void parse(const std::string& option, const std::string& text, bool& target) {
  const auto truth = detail::parse_boolean(text);
  if (!truth) refuse("{} {} must be yes or no", option, quote(text));
  target = *truth;
}

void parse(const std::string& option, const std::string& text, std::vector<double>& target) {
  for (const std::string& item : detail::split_lists({&text, 1}))
    parse(option, item, target.emplace_back());
}

}  // namespace riskbound::cli
