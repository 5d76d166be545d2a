#pragma once

#include <string>
#include <vector>

#include "jobs/fit/problem.hpp"

/// The sentences of a certificate from `fit`.
namespace riskbound::detail {

[[nodiscard]] std::vector<std::string> fit_assumptions(const Problem& problem,
                                                       const learn::Task& task);

[[nodiscard]] std::vector<std::string> fit_notes(const Problem& problem, const learn::Task& task,
                                                 const learn::Choice& choice,
                                                 const Claim& headline);

}  // namespace riskbound::detail
