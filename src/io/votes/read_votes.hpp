#pragma once

#include <functional>
#include <string>
#include <vector>

#include <riskbound/vote.hpp>

#include "io/table_reader.hpp"
#include "summaries/votes/vote_state.hpp"

namespace riskbound::detail {

struct VotesRead {
  VoteState summary;
  std::vector<std::string> notes;
};

/// What `open_table` should know of such a file.
[[nodiscard]] TableHints hints_for(const VoteFile& file);

/// Streams a table that `file` describes.
[[nodiscard]] VotesRead read_votes(TableReader& table, const VoteFile& file,
                                   const Execution& execution);

/// Holds the vote on each row, and gives `elect` a column that holds the winning label.
void hold_votes(TableReader& table, const Weights& weights,
                const std::function<void(std::size_t column)>& elect, const Execution& execution);

}  // namespace riskbound::detail
