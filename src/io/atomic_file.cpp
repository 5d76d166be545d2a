#include "io/atomic_file.hpp"

#include <cerrno>
#include <random>
#include <system_error>

#include <unistd.h>

#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {

namespace fs = std::filesystem;

AtomicFile::AtomicFile(const fs::path& path) : path_(path), file_(nullptr, std::fclose) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_regular_file(status)) path_ = fs::canonical(path);  // A link stays a link.
  if (fs::is_regular_file(status) || !fs::exists(status)) {
    temporary_ = path_.parent_path() / fmt::format(".riskbound-{:08x}", std::random_device{}());
  }
  file_.reset(temporary_.empty() ? std::fopen(path_.c_str(), "we")
                                 : std::fopen(temporary_.c_str(), "wxe"));
  if (!file_) fail();
  if (fs::is_regular_file(status)) fs::permissions(temporary_, status.permissions(), ignored);
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void AtomicFile::fail() const {
  refuse("cannot write {}: {}", printable(path_.string()), std::generic_category().message(errno));
}

void AtomicFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
}

void AtomicFile::commit() {
  if (std::fflush(file_.get()) != 0) fail();
  if (temporary_.empty()) return;
  if (fsync(fileno(file_.get())) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0)
    fail();
  temporary_.clear();
}

void write_atomically(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace riskbound::detail
