#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/byte_source.hpp"

namespace riskbound::detail {

/// The lines of a UTF-8 text, whichever of LF, CRLF and CR ends them.
class LineReader {
 public:
  explicit LineReader(std::unique_ptr<ByteSource> source);

  /// The next line, left in place. Any later call may invalidate the view.
  [[nodiscard]] std::optional<std::string_view> peek();
  std::optional<std::string_view> next();
  /// The number of the line that `next` last gave, from 1.
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }

  /// Holds on to the lines from here, so that `rewind` can return to them.
  void mark();
  /// Returns to the mark, which stays until `unmark`.
  void rewind();
  void unmark() { marked_ = false; }
  [[nodiscard]] std::size_t bytes_since_mark() const { return offset_; }

  [[nodiscard]] ByteSource& source() { return *source_; }

 private:
  std::unique_ptr<ByteSource> source_;
  char terminator_ = '\n';
  std::size_t offset_ = 0;  ///< Of the next line, in the source's window.
  std::size_t peeked_bytes_ = 0;
  std::uint64_t line_number_ = 0;
  bool marked_ = false;
  std::uint64_t marked_line_ = 0;
};

[[noreturn]] void refuse_encoding(std::string_view place);

}  // namespace riskbound::detail
