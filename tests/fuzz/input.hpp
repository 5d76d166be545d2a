#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <sys/mman.h>
#include <unistd.h>

#include <riskbound/error.hpp>

namespace riskbound::fuzz {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// One file in memory, which each call overwrites.
inline std::filesystem::path as_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

/// Any input must give a result or an `InputError`. All else is a finding.
template <class Call>
void attempt(Call call) {
  try {
    static_cast<void>(call());
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace riskbound::fuzz
