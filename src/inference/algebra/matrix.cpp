#include "inference/algebra/matrix.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

namespace riskbound::detail::inference {
namespace {

/// Inverts an upper triangle in place.
void invert_upper(Matrix& upper) {
  const std::size_t size = upper.rows();
  Vector row(size);
  for (std::size_t i = size; i-- > 0;) {
    std::fill(row.begin(), row.end(), 0.0);
    row[i] = 1;
    for (std::size_t k = i + 1; k < size; ++k) {
      const double entry = upper(i, k);
      for (std::size_t j = k; j < size; ++j) row[j] -= entry * upper(k, j);
    }
    const double pivot = upper(i, i);
    for (std::size_t j = 0; j < size; ++j) upper(i, j) = j < i ? 0 : row[j] / pivot;
  }
}

}  // namespace

Matrix Matrix::identity(std::size_t size) {
  Matrix result(size, size);
  for (std::size_t i = 0; i < size; ++i) result(i, i) = 1;
  return result;
}

void Matrix::add(const Matrix& other, double factor) {
  if (empty()) *this = Matrix(other.rows_, other.columns_);
  for (std::size_t i = 0; i < other.values_.size(); ++i) values_[i] += factor * other.values_[i];
}

void Matrix::mirror() {
  for (std::size_t i = 0; i < rows_; ++i) {
    for (std::size_t j = 0; j < i; ++j) (*this)(i, j) = (*this)(j, i);
  }
}

Vector Matrix::diagonal() const {
  Vector result(rows_);
  for (std::size_t i = 0; i < rows_; ++i) result[i] = (*this)(i, i);
  return result;
}

Matrix Matrix::transposed() const {
  Matrix result(columns_, rows_);
  for (std::size_t i = 0; i < rows_; ++i) {
    for (std::size_t j = 0; j < columns_; ++j) result(j, i) = (*this)(i, j);
  }
  return result;
}

void add_to(Vector& sum, const Vector& other) {
  sum.resize(std::max(sum.size(), other.size()));
  for (std::size_t i = 0; i < other.size(); ++i) sum[i] += other[i];
}

double dot(const double* a, const double* b, std::size_t size) {
  double result = 0;
  multiply_vector({a, 1, size}, {b, size}, {&result, 1});
  return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows(), b.columns());
  multiply(a.view(), b.view(), result.output());
  return result;
}

Vector times(const Matrix& a, const Vector& x) {
  Vector result(a.rows());
  multiply_vector({a.row(0), a.rows(), a.columns(), a.stride()}, x, result);
  return result;
}

Point wide_times(const Matrix& a, const Vector& x) {
  Point result(a.rows());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < a.columns(); ++j) result[i] += Wide{a(i, j)} * x[j];
  }
  return result;
}

Vector transposed_times(const Matrix& a, const Vector& x) {
  Vector result(a.columns());
  add_weighted_rows({a.row(0), a.rows(), a.columns(), a.stride()}, x, result);
  return result;
}

Whitening whiten(const Matrix& symmetric, const Vector& sizes, double floor) {
  const std::size_t size = symmetric.rows();
  Whitening result{.root = symmetric, .unresolved = {}};
  Matrix& factor = result.root;
  for (std::size_t i = 0; i < size; ++i) {
    double* const row = factor.row(i);
    for (std::size_t k = 0; k < i; ++k) {
      const double* const above = factor.row(k);
      const double entry = above[i];
      for (std::size_t j = i; j < size; ++j) row[j] -= entry * above[j];
    }
    if (row[i] > floor * sizes[i]) {
      const double pivot = std::sqrt(row[i]);
      for (std::size_t j = i; j < size; ++j) row[j] /= pivot;
    } else {
      // What is left of this column may be all rounding, so no later one is regressed on it.
      result.unresolved.push_back(i);
      std::fill(row + i, row + size, 0.0);
      row[i] = sizes[i] > 0 ? std::sqrt(floor * sizes[i]) : 1;
    }
  }
  invert_upper(factor);
  for (std::size_t i = 0; i < size; ++i) {
    result.inflation =
        std::max(result.inflation, sizes[i] * dot(factor.row(i), factor.row(i), size));
  }
  if (!result.unresolved.empty()) result.inflation = std::max(result.inflation, 1 / floor);
  return result;
}

Vector eigenvalues(const Matrix& symmetric) {
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  const Vector diagonal = symmetric.diagonal();
  const double scale = *std::ranges::max_element(diagonal);
  if (scale == 0) return Vector(diagonal.size());
  Eigen::MatrixXd scaled(size, size);
  for (Eigen::Index i = 0; i < size; ++i) {
    for (Eigen::Index j = 0; j < size; ++j) scaled(j, i) = symmetric(i, j) / scale;
  }
  // In two steps, Eigen compiles none of its code for eigenvectors, which takes seconds.
  const Eigen::Tridiagonalization<Eigen::MatrixXd> reduced(scaled);
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(reduced.diagonal(), reduced.subDiagonal(), Eigen::EigenvaluesOnly);
  Vector falling;
  for (Eigen::Index i = size; i-- > 0;)
    falling.push_back(std::max(solver.eigenvalues()[i], 0.0) * scale);
  return falling;
}

}  // namespace riskbound::detail::inference
