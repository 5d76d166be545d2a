#pragma once

#include <optional>
#include <string>

#include "io/losses/loss_rows.hpp"
#include "io/losses/seen_ids.hpp"
#include "summaries/summary_state.hpp"

namespace riskbound::detail {

/// Summarises wide tables as they are read: one row is one example, and no row is kept.
class StreamedLosses {
 public:
  StreamedLosses(SummaryOptions options, const Execution& execution)
      : options_(std::move(options)), scale_(options_.loss), execution_(&execution) {}

  /// Every table must have the columns of the first.
  void read(LossRows& rows);
  [[nodiscard]] SummaryState finish() { return std::move(summary_.value()); }

 private:
  void check_new_id(const LossRows& rows, std::size_t column);

  SummaryOptions options_;
  LossScale scale_;
  const Execution* execution_;
  std::optional<SummaryState> summary_;
  SeenIds ids_;
};

}  // namespace riskbound::detail
