#include "io/line_reader.hpp"

#include <algorithm>
#include <utility>

#include "support/limits.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {

void refuse_encoding(std::string_view place) {
  refuse(
      "{}: this is not UTF-8 text. Save the table as UTF-8 CSV, or name its encoding, such as "
      "--encoding cp1252 or --encoding utf-16",
      place);
}

LineReader::LineReader(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
  source_->fill_to(byte_order_mark.size());
  if (source_->window().starts_with(byte_order_mark)) source_->consume(byte_order_mark.size());
  const std::string_view start = source_->window();
  if (start.find('\0') != std::string_view::npos) refuse_encoding(source_->name());
  const bool has_return = start.substr(0, start.size() - 1).find('\r') != std::string_view::npos;
  if (has_return && start.find('\n') == std::string_view::npos) terminator_ = '\r';
}

std::optional<std::string_view> LineReader::peek() {
  if (!marked_) source_->consume(std::exchange(offset_, 0));
  std::size_t searched = offset_;
  std::size_t end = 0;
  while ((end = source_->window().find(terminator_, searched)) == std::string_view::npos) {
    searched = source_->window().size();
    if (searched - offset_ > limits::line_bytes || !source_->fill()) break;
  }
  const std::string_view window = source_->window();
  if (offset_ == window.size()) return std::nullopt;
  std::string_view line = window.substr(offset_, std::min(end, window.size()) - offset_);
  if (line.size() > limits::line_bytes) {
    refuse("{}, line {}: the line is over the limit of {} MiB", source_->name(), line_number_ + 1,
           limits::line_bytes >> 20U);
  }
  peeked_bytes_ = line.size() + (end == std::string_view::npos ? 0 : 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::optional<std::string_view> LineReader::next() {
  const auto line = peek();
  if (line) {
    offset_ += peeked_bytes_;
    ++line_number_;
  }
  return line;
}

void LineReader::mark() {
  source_->consume(std::exchange(offset_, 0));
  marked_ = true;
  marked_line_ = line_number_;
}

void LineReader::rewind() {
  offset_ = 0;
  line_number_ = marked_line_;
}

}  // namespace riskbound::detail
