#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <riskbound/certificate.hpp>

namespace riskbound {

/// Non-negative weights over candidates: by name or, with no names, in the order of the columns.
struct Weights {
  std::vector<double> values{};
  std::vector<std::string> names{};

  /// Reads rows of name and weight, a row of weights under their names, a bare row or column of
  /// numbers; or, if the file is named *.json, an object or an array.
  [[nodiscard]] static Weights load(const std::filesystem::path& path);
  /// Writes rows of name and weight as CSV, atomically.
  void save(const std::filesystem::path& path) const;
};

/// The posterior that a PAC-Bayes certificate is about.
/// @throws InputError if the certificate has none.
[[nodiscard]] Weights posterior_of(const Certificate& certificate);

}  // namespace riskbound
