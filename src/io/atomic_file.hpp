#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace riskbound::detail {

/// A file that appears whole at `commit`, or not at all. Until then an older one is untouched.
/// A pipe or a device, which cannot be replaced, is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

void write_atomically(const std::filesystem::path& path, std::string_view text);

}  // namespace riskbound::detail
