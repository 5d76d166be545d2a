#include "support/text.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace riskbound::detail {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// The length of the well-formed UTF-8 character that starts the text, or 0.
std::size_t character_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  // The second byte's range rules out overlong forms, surrogates and code points past U+10FFFF.
  const unsigned least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < least || byte(1) > most) return 0;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
  }
  return length;
}

std::string folded(std::string_view name) {
  std::string result = lowercase(trimmed(name));
  std::replace_if(result.begin(), result.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
  return result;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  while (!text.empty()) {
    if (blank(text.front())) {
      text.remove_prefix(1);
    } else if (blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower(x) == lower(y); });
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return equal_ignoring_case(text, word); });
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = character_length(text);
    const bool control =
        lead < 0x20 || lead == 0x7F ||
        (length == 2 && lead == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0);
    const bool plain = length != 0 && !control;
    result += plain ? std::string(text.substr(0, length)) : fmt::format("\\x{:02x}", lead);
    text.remove_prefix(plain ? length : 1);
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 120;
  if (text.size() <= longest) return "'" + printable(text) + "'";
  std::size_t cut = longest;
  while (cut > longest - 3 && character_length(text.substr(cut)) == 0) --cut;
  return "'" + printable(text.substr(0, cut)) + "...'";
}

std::string quote_list(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 12);
  std::string result;
  for (std::size_t i = 0; i < shown; ++i) result += (i > 0 ? ", " : "") + quote(names[i]);
  if (shown < names.size()) result += fmt::format(" and {} more", names.size() - shown);
  return result;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string with_commas(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  const auto exact = std::find(names.begin(), names.end(), name);
  if (exact != names.end()) return static_cast<std::size_t>(exact - names.begin());
  const std::string wanted = folded(name);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (folded(names[i]) != wanted) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

std::vector<std::string> split_lists(std::span<const std::string> entries,
                                     std::span<const std::string> names) {
  std::vector<std::string> items;
  for (const std::string_view entry : entries) {
    if (entry.find(',') == std::string_view::npos || find_name(names, entry)) {
      items.emplace_back(entry);
      continue;
    }
    for (std::size_t start = 0; start <= entry.size();) {
      const std::size_t end = std::min(entry.find(',', start), entry.size());
      items.emplace_back(trimmed(entry.substr(start, end - start)));
      start = end + 1;
    }
  }
  return items;
}

}  // namespace riskbound::detail
