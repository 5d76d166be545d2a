#pragma once

#include <riskbound/fit.hpp>

#include "learn/linear/losses.hpp"
#include "support/record.hpp"

namespace riskbound::detail {

/// With the names spelled out, the grids falling and free of repeats, and the defaults that do not
/// depend on the table filled in.
/// @throws InputError for a bad value, or an option that the route does not use.
[[nodiscard]] FitOptions checked_fit_options(FitOptions options);

/// What `--compare` runs that route with: the same model and scaling, and its default grids.
[[nodiscard]] FitOptions options_for_rival(const FitOptions& given, std::string_view method);

[[nodiscard]] learn::Loss loss_of(const FitOptions& checked);

/// A certificate's "settings", and the form in which Python passes them.
[[nodiscard]] Record to_settings(const FitOptions& options);
[[nodiscard]] FitOptions fit_options_in(const Record& settings);
[[nodiscard]] Record to_settings(const FitFile& file);
/// All but the path.
[[nodiscard]] FitFile fit_file_in(const Record& settings);

}  // namespace riskbound::detail
