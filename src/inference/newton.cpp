#include "inference/newton.hpp"

#include <algorithm>
#include <cmath>

namespace riskbound::detail::inference {

double NewtonSearch::slope(const Moments& at_trial) const {
  return dot(at_trial.gradient.data(), step_.data(), step_.size());
}

Whitening NewtonSearch::whiten_for_step(const Moments& at_trial) const {
  Whitening alone = whiten_hessian(at_trial, 0);
  if (alone.unresolved.empty() || at_trial.reserve.empty()) return alone;
  return whiten_hessian(at_trial, reserve_share_);
}

bool NewtonSearch::overshot(const Moments& at_trial) const {
  if (!is_finite(at_trial)) return true;
  // Near the minimum, and where no loss is given, only the slope tells. It may overflow to NaN.
  return has_stepped() && !(at_trial.loss <= origin_loss_) &&
         !(slope(at_trial) <= decrement_ / 100);
}

void NewtonSearch::retreat() {
  length_ /= 2;
  reserve_share_ = std::min(2 * reserve_share_, 1.0);
  for (std::size_t j = 0; j < origin_.size(); ++j) {
    trial_.point[j] = origin_[j] + length_ * trial_.step[j];
  }
}

void NewtonSearch::advance(const Moments& at_trial, const Matrix& root, const Matrix& basis) {
  if (has_stepped() && length_ == 1 && slope(at_trial) < -decrement_ / 2) {
    reserve_share_ = std::max(reserve_share_ / 2, 1e-6);
  }
  origin_ = trial_.point;
  origin_loss_ = at_trial.loss;
  decrement_ = decrement(at_trial, root);
  length_ = 1;
  step_ = times(root, transposed_times(root, at_trial.gradient));
  for (double& part : step_) part = -part;
  trial_.step = basis.empty() ? Point(step_.begin(), step_.end()) : wide_times(basis, step_);
  for (std::size_t j = 0; j < origin_.size(); ++j) trial_.point[j] += trial_.step[j];
}

bool is_finite(const Moments& moments) {
  const auto all_finite = [](const Vector& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
  };
  return !std::isinf(moments.loss) && all_finite(moments.gradient) &&
         all_finite(moments.hessian.diagonal());
}

double decrement(const Moments& moments, const Matrix& root) {
  const Vector white = transposed_times(root, moments.gradient);
  return dot(white.data(), white.data(), white.size());
}

Whitening whiten_hessian(const Moments& moments, double reserve_share) {
  constexpr double least_pivot = 1e-8;  // Leaves half the digits to the columns after it.
  Vector sizes = moments.hessian.diagonal();
  add_to(sizes, moments.reserve.diagonal());
  Matrix total = moments.hessian;
  total.add(moments.reserve, reserve_share);
  return whiten(total, sizes, least_pivot);
}

}  // namespace riskbound::detail::inference
