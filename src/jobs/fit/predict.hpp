#pragma once

#include <riskbound/linear_model.hpp>

#include "io/table_reader.hpp"

namespace riskbound::detail {

[[nodiscard]] Predictions predict_table(const LinearModel& model, TableReader& reader,
                                        const PredictOptions& options, const Execution& execution);

}  // namespace riskbound::detail
