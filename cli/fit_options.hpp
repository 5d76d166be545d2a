#pragma once

#include <riskbound/fit.hpp>

#include "command.hpp"

/// What `fit` and `diagnose` share.
namespace riskbound::cli {

/// FILE, and the parts that its columns play.
void declare_fit_table(Command& command, FitFile& file);
/// The model, its target and its scaling.
void declare_fit_model(Command& command, FitOptions& options);

}  // namespace riskbound::cli
