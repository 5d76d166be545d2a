#include "jobs/certify/task.hpp"

#include <fmt/core.h>

namespace riskbound::detail {

Scale CertifyTask::scale() const {
  const LossType& loss = losses.options().loss;
  return loss.score ? Scale{loss.high, loss.low} : Scale{loss.low, loss.high};
}

std::string CertifyTask::measure() const {
  const LossType& loss = losses.options().loss;
  if (loss.zero_one) return loss.score ? "accuracy" : "error rate";
  return loss.score ? "mean score" : "mean loss";
}

double CertifyTask::empirical(std::size_t candidate) const {
  if (!losses.plan().zero_one) return scale().value(losses.mean(candidate).middle());
  const std::uint64_t errors = losses.counts().errors[candidate];
  return static_cast<double>(scale().falls() ? losses.rows() - errors : errors) /
         static_cast<double>(losses.rows());
}

Claim CertifyTask::headline(std::string_view predictor) const {
  return {.quantity = scale().falls() ? "score" : "risk",
          .subject = fmt::format("the true {} of {}", measure(), predictor),
          .delta = claim_delta,
          .scale = scale()};
}

}  // namespace riskbound::detail
