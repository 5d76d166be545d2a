#include "io/byte_source.hpp"

#include <cerrno>
#include <cstdint>
#include <system_error>

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include "support/limits.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

constexpr unsigned chunk_bytes = 1U << 20U;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

ByteSource::ByteSource(const std::filesystem::path& path, bool digest)
    : name_(path == "-" ? "standard input" : printable(path.string())),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose),
      decoder_(nullptr, iconv_close),
      wants_digest_(digest) {
  if (!file_) refuse("cannot open {}: {}", name_, last_error());
  gzbuffer(file_.get(), chunk_bytes / 8);
}

ByteSource::~ByteSource() {
  if (hashing_.valid()) hashing_.wait();
}

void ByteSource::decode_from(const std::string& encoding) {
  iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(decoder) == -1) {
    refuse("--encoding {} is unknown; try utf-16, cp1252 or latin1", quote(encoding));
  }
  decoder_.reset(decoder);
  encoding_ = encoding;
  decode(start_);
}

void ByteSource::decode(std::size_t from) {
  undecoded_.append(buffer_, from);
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = 4 * in_left;
  buffer_.resize(from + out_left);
  char* in = undecoded_.data();
  char* out = buffer_.data() + from;
  // EINVAL is a character cut by the end of the chunk; its bytes wait for the next.
  if (iconv(decoder_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && errno != EINVAL) {
    refuse("{} is not {} text; check --encoding", name_, encoding_);
  }
  buffer_.resize(buffer_.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
}

bool ByteSource::fill() {
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t held = buffer_.size();
  buffer_.resize(held + chunk_bytes);
  const int count = gzread(file_.get(), buffer_.data() + held, chunk_bytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) refuse("cannot read {}: {}", name_, last_error());
  if (status != Z_OK) refuse("{} is a damaged or incomplete gzip file; copy it again", name_);
  buffer_.resize(held + static_cast<std::size_t>(count));
  if (count == 0) {
    if (!undecoded_.empty()) refuse("{} ends inside a {} character", name_, encoding_);
    return false;
  }
  if (wants_digest_) {
    if (hashing_.valid()) hashing_.get();
    being_hashed_.assign(buffer_, held);
    hashing_ = std::async(std::launch::async, [this] { hash_.update(being_hashed_); });
  }
  if (decoder_) decode(held);
  return true;
}

bool ByteSource::fill_to(std::size_t count) {
  while (window().size() < count) {
    if (!fill()) return false;
  }
  return true;
}

std::string ByteSource::digest() {
  if (hashing_.valid()) hashing_.get();
  return hash_.finish();
}

std::string read_document(const std::filesystem::path& path) {
  ByteSource source(path, false);
  if (source.fill_to(limits::document_bytes + 1)) {
    refuse("{} is over the limit of {} MiB for this kind of file", source.name(),
           limits::document_bytes >> 20U);
  }
  if (source.window().starts_with(byte_order_mark)) source.consume(byte_order_mark.size());
  return std::string(source.window());
}

}  // namespace riskbound::detail
