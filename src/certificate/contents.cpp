#include "certificate/contents.hpp"

#include <stdexcept>

#include "bounds/theorem.hpp"
#include "certificate/document.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

void check_claim(const Claim& claim, const Claim& headline) {
  const bool has_premise = claim.inputs.find("premise") != nullptr;
  if (has_premise &&
      (&claim == &headline || claim.inputs.number("premise") < headline.unit_bound)) {
    refuse("it assumes more than the first claim gives");
  }
  if (claim.delta != 0) check_delta(claim.delta);
  if (!find_theorem(claim.theorem).accepts(claim.inputs, claim.delta, claim.unit_bound)) {
    refuse("the bound {} does not follow from its inputs by the theorem {}", claim.unit_bound,
           quote(claim.theorem));
  }
  const double supported = claim.scale.bound(claim.unit_bound);
  if (!(claim.scale.falls() ? claim.bound <= supported : claim.bound >= supported)) {
    refuse("it states {}, but its inputs support only {}", claim.bound, supported);
  }
}

}  // namespace

std::vector<std::string> find_faults(const Contents& contents) {
  std::vector<std::string> faults;
  double spent = 0;
  for (const Claim& claim : contents.claims) {
    spent = add_up(spent, claim.delta);
    try {
      check_claim(claim, contents.claims.front());
    } catch (const InputError& error) {
      faults.push_back(fmt::format("the claim on {}: {}", quote(claim.quantity), error.what()));
    }
  }
  if (!(spent <= contents.delta && contents.delta < 1)) {
    faults.push_back(fmt::format("the claims spend {} of a delta of {}", spent, contents.delta));
  }
  return faults;
}

Certificate issue(Contents contents) {
  if (const auto faults = find_faults(contents); !faults.empty()) {
    throw std::logic_error("riskbound refused its own certificate: " + faults.front());
  }
  Record document = to_document(contents);
  return Certificate({std::move(contents), std::move(document)});
}

std::string independence_assumption(std::uint64_t n) {
  return fmt::format(
      "The examples (n = {}) are independent draws from the data that you will meet.",
      with_commas(n));
}

}  // namespace riskbound::detail
