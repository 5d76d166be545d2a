#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <riskbound/block.hpp>
#include <riskbound/execution.hpp>

namespace riskbound {

namespace detail {
class VoteState;
}

/// What the voters said of some examples. Any number below 2^53 in size can stand for a class.
struct Votes {
  /// One row an example, one column a voter. Out of bag, NaN means that it trained on the example.
  Block predictions{};
  Block labels{};  ///< One column.
  /// Out of bag, another way to say so: the predictions' shape, and not 0 where the voter trained.
  /// No other prediction may then be missing.
  std::optional<Block> in_bag{};
};

/// All that `vote` needs: for each pair of voters, how many examples scored both and on how many
/// both erred. Its size does not grow with the rows. Their order, the threads and the order of
/// merging cannot change it.
class VoteSummary {
 public:
  /// With `out_of_bag`, the examples are the training set, and each scores only the voters that did
  /// not train on it. Otherwise they were held out from all voters.
  /// @throws InputError for no voters, more than 5,000, or a repeated name.
  explicit VoteSummary(std::vector<std::string> voters, bool out_of_bag = false);

  /// Adds rows. They are numbered from `first_row`, by default the number after the highest one
  /// held. Summaries that will be merged must number their rows apart.
  /// @throws InputError for a missing label, a missing held-out prediction, or a row number already
  /// held. The summary is then unchanged.
  void add(const Votes& votes, std::optional<std::uint64_t> first_row = {},
           const Execution& execution = {});

  /// @throws InputError if the voters or `out_of_bag` differ, or a row number is in both.
  void merge(const VoteSummary& other);

  [[nodiscard]] std::uint64_t rows() const;
  [[nodiscard]] const std::vector<std::string>& voters() const;
  [[nodiscard]] bool is_out_of_bag() const;
  /// SHA-256 of the names and the counts, in hexadecimal.
  [[nodiscard]] std::string digest() const;

  /// A versioned binary form, for storage or for another process.
  [[nodiscard]] std::string serialize() const;
  /// @throws InputError if the bytes are damaged, or come from a later format.
  [[nodiscard]] static VoteSummary deserialize(std::string_view bytes);

  VoteSummary(const VoteSummary& other);
  VoteSummary(VoteSummary&& other) noexcept;
  VoteSummary& operator=(const VoteSummary& other);
  VoteSummary& operator=(VoteSummary&& other) noexcept;
  ~VoteSummary();

  /// For the library's own use.
  explicit VoteSummary(detail::VoteState state);
  [[nodiscard]] const detail::VoteState& state() const { return *state_; }

 private:
  std::unique_ptr<detail::VoteState> state_;
};

}  // namespace riskbound
