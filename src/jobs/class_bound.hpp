#pragma once

#include <string>
#include <vector>

#include <riskbound/bound.hpp>

/// The methods of `bound` that are about a class of predictors, or an algorithm.
namespace riskbound::detail {

[[nodiscard]] std::vector<std::string> class_methods();

/// @throws InputError for an option of a class that this method, of any kind, does not use.
void check_class_options(const std::string& method, const ClassOptions& options);

/// What all methods share must have been checked.
[[nodiscard]] Certificate class_bound(const std::string& method, const BoundOptions& options);

}  // namespace riskbound::detail
