#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

#include <gmock/gmock.h>

#include <riskbound/error.hpp>

namespace riskbound::test {

inline std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(RISKBOUND_SOURCE_DIR) / relative;
}

/// The reference data, which lies beside the checkout.
inline std::filesystem::path shared_path(const std::string& relative) {
  return source_path("../shared/data") / relative;
}

/// Skips the test where the reference data is absent, except in CI, where that is a failure.
#define NEEDS_SHARED_DATA()                                                    \
  if (!std::filesystem::exists(::riskbound::test::shared_path("README.md"))) { \
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI must have ../shared/data";    \
    GTEST_SKIP() << "../shared/data is absent";                                \
  }

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// A directory that lasts as long as this object.
class Scratch {
 public:
  Scratch() { std::filesystem::create_directory(directory_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
  }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return directory_ / name;
  }
  [[nodiscard]] std::filesystem::path write(const std::string& name,
                                            const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

 private:
  std::filesystem::path directory_ = std::filesystem::temp_directory_path() /
                                     ("riskbound-test-" + std::to_string(std::random_device{}()));
};

/// The message of the `InputError` that the call throws.
template <class Call>
std::string refusal(Call call) {
  try {
    static_cast<void>(call());
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

}  // namespace riskbound::test
