#include "summaries/row_ranges.hpp"

#include <iterator>

namespace riskbound::detail {

std::optional<std::uint64_t> RowRanges::overlap(std::uint64_t first, std::uint64_t count) const {
  if (count == 0) return std::nullopt;
  const auto after = runs_.upper_bound(first);
  if (after != runs_.begin() && std::prev(after)->second > first) return first;
  if (after != runs_.end() && after->first - first < count) return after->first;
  return std::nullopt;
}

void RowRanges::insert(std::uint64_t first, std::uint64_t count) {
  if (count == 0) return;
  size_ += count;
  std::uint64_t last = first + count;
  auto after = runs_.upper_bound(first);
  if (after != runs_.end() && after->first == last) {
    last = after->second;
    after = runs_.erase(after);
  }
  if (after != runs_.begin() && std::prev(after)->second == first) {
    std::prev(after)->second = last;
  } else {
    runs_.emplace_hint(after, first, last);
  }
}

}  // namespace riskbound::detail
