#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <riskbound/loss_files.hpp>

#include "io/table_reader.hpp"
#include "summaries/summary_state.hpp"

namespace riskbound::detail {

struct LossesRead {
  SummaryState summary;
  std::vector<std::string> digests;  ///< One for each path.
  std::vector<std::string> notes;
};

/// Opens the table of one of the paths. A data frame comes in this way too.
using TableOpener =
    std::function<std::unique_ptr<TableReader>(const std::filesystem::path&, const TableHints&)>;

/// What the cells are declared to be: `label` implies a 0/1 loss.
[[nodiscard]] LossType cell_type(const LossFiles& files);

/// Reads wide tables, long tables, or a table for each candidate, into one summary.
[[nodiscard]] LossesRead read_losses(const LossFiles& files, const TableOpener& open,
                                     const Execution& execution);

}  // namespace riskbound::detail
