#include "io/csv_records.hpp"

#include <memory>

#include <csv.h>

#include "support/limits.hpp"
#include "support/text.hpp"

namespace riskbound::detail {

CsvRecords::Status CsvRecords::next(std::vector<std::string_view>& cells) {
  cells.clear();
  const auto line = lines_->next();
  if (!line) return Status::end;
  first_line_ = lines_->line_number();
  was_quoted_ = line->find('"') != std::string_view::npos;
  if (was_quoted_) return split_quoted(*line, cells);
  split_plain(*line, cells);
  return Status::record;
}

// Without quotes a record is only a line cut at its separators, so its cells need no copy.
void CsvRecords::split_plain(std::string_view line, std::vector<std::string_view>& cells) const {
  const char* start = line.data();
  const char* const last = line.data() + line.size();
  const auto is_plain = [](char c) { return c > ' ' && c < '\x7F'; };
  while (cells.size() <= limits::columns) {
    const char* end = start;
    while (end != last && *end != separator_) ++end;
    std::string_view cell(start, static_cast<std::size_t>(end - start));
    if (!cell.empty() && !(is_plain(cell.front()) && is_plain(cell.back()))) cell = trimmed(cell);
    if (separator_ != ' ' || !cell.empty()) cells.push_back(cell);
    if (end == last) return;
    start = end + 1;
  }
}

CsvRecords::Status CsvRecords::split_quoted(std::string_view line,
                                            std::vector<std::string_view>& cells) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator_));
  csv_set_blk_size(&parser, std::max<std::size_t>(line.size(), 1U << 16U));

  const auto on_cell = [](void* text, std::size_t size, void* self) {
    auto& records = *static_cast<CsvRecords*>(self);
    if (records.cell_ends_.size() > limits::columns) return;
    records.unquoted_.append(static_cast<const char*>(text), size);
    records.cell_ends_.push_back(records.unquoted_.size());
  };
  const auto on_record = [](int, void* self) {
    static_cast<CsvRecords*>(self)->record_ended_ = true;
  };
  const auto feed = [&](std::string_view text) {
    return csv_parse(&parser, text.data(), text.size(), on_cell, on_record, this) == text.size();
  };

  unquoted_.clear();
  cell_ends_.clear();
  record_ended_ = false;
  // A quote inside an unquoted cell, as in 5" disk, is text; only a quoted cell can be malformed.
  const std::string_view before = trimmed(line.substr(0, line.find('"')));
  if (!before.empty() && before.back() != separator_ && separator_ != ' ' && separator_ != '\t') {
    csv_set_opts(&parser, 0);
  }
  for (std::size_t bytes = 0; bytes <= limits::line_bytes; bytes += line.size() + 1) {
    if (!feed(line) || record_ended_ || !feed("\n")) return Status::bad_quotes;
    if (record_ended_) break;
    const auto more = lines_->next();
    if (!more || lines_->line_number() - first_line_ >= limits::quoted_lines)
      return Status::bad_quotes;
    line = *more;
  }
  if (!record_ended_) return Status::bad_quotes;

  std::size_t start = 0;
  for (const std::size_t end : cell_ends_) {
    cells.push_back(trimmed(std::string_view(unquoted_).substr(start, end - start)));
    start = end;
  }
  return Status::record;
}

}  // namespace riskbound::detail
