#pragma once

#include <charconv>
#include <string>
#include <unordered_set>

#include "summaries/row_ranges.hpp"

namespace riskbound::detail {

/// The ids of the examples read so far. Consecutive numbers, the usual ids, take no room.
class SeenIds {
 public:
  /// False if it was there already.
  bool insert(const std::string& id) {
    std::uint64_t number = 0;
    std::from_chars(id.data(), id.data() + id.size(), number);
    if (number == UINT64_MAX || id != std::to_string(number)) return others_.insert(id).second;
    if (numbers_.overlap(number, 1)) return false;
    numbers_.insert(number, 1);
    return true;
  }
  void forget_numbers() { numbers_ = {}; }

 private:
  RowRanges numbers_;
  std::unordered_set<std::string> others_;
};

}  // namespace riskbound::detail
