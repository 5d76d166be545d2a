#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/features/read_features.hpp"
#include "learn/linear/model_data.hpp"
#include "learn/routes/route.hpp"

namespace riskbound::detail {

/// A table split, scaled and encoded as the options say.
class Problem {
 public:
  /// The options must have been checked.
  /// @throws InputError for a bad value, or too few rows.
  Problem(const FeatureTable& features, const FitTarget& target, const FitOptions& options,
          const Execution& execution);

  /// The options must have the split and the scaling that the problem was made with.
  [[nodiscard]] learn::Task task(const FitOptions& options, const Execution& execution) const;
  [[nodiscard]] learn::ModelData model(const learn::Choice& choice) const;
  [[nodiscard]] const learn::Encoding& encoding() const { return untrained_.encoding; }
  [[nodiscard]] const std::vector<std::string>& labels() const { return untrained_.labels; }
  [[nodiscard]] std::size_t clipped_rows() const { return sample_->clipped(); }
  /// The columns of whole numbers that rise from each row to the next.
  [[nodiscard]] const std::vector<std::size_t>& row_counters() const { return row_counters_; }

 private:
  learn::ModelData untrained_;
  std::size_t split_rows_ = 0;
  std::optional<learn::Sample> sample_;
  std::vector<std::size_t> row_counters_;
};

/// A table for `fit`, and what its certificate records of where it came from.
struct FitSource {
  HeldFeatures held;
  Record settings{};
  std::optional<Record> file{};
  std::vector<std::string> notes{};
  std::optional<Block> in_place{};  ///< The features, if they were not copied into `held`.

  [[nodiscard]] FeatureTable table() const {
    return in_place ? FeatureTable{*in_place} : held.table();
  }
};

[[nodiscard]] FitSource read_fit_file(const FitFile& file, const FitOptions& options,
                                      const Execution& execution);

/// The same for a table whose features and target have a reader each, as a data frame's have.
/// With no reader of features, those are left for the caller to set.
[[nodiscard]] FitSource read_fit_tables(TableReader* features, TableReader& target,
                                        const FitFile& roles, const FitOptions& options,
                                        const Execution& execution);

}  // namespace riskbound::detail
