#include <algorithm>
#include <cstdint>
#include <vector>

#include "io/csv_layout.hpp"
#include "io/csv_records.hpp"
#include "io/table_formats.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

/// Decodes a line that is exactly `width` digits, each 0 or 1, between single separators.
bool decode_bits(std::string_view line, char separator, std::size_t width, std::uint8_t* bits) {
  if (line.size() != 2 * width - 1) return false;
  const char* const text = line.data();
  std::uint8_t stray = 0;
  for (std::size_t i = 0; i + 1 < width; ++i) {  // No early exit, so that it vectorises.
    bits[i] = static_cast<std::uint8_t>(text[2 * i] ^ '0');
    stray |= static_cast<std::uint8_t>((bits[i] & 0xFE) | (text[2 * i + 1] ^ separator));
  }
  bits[width - 1] = static_cast<std::uint8_t>(line.back() ^ '0');
  return stray == 0 && bits[width - 1] <= 1;
}

class CsvReader final : public TableReader {
 public:
  CsvReader(LineReader lines, const FileFormat& format, const TableHints& hints)
      : TableReader(lines.source().name()),
        lines_(std::move(lines)),
        layout_(read_csv_layout(lines_, format, hints)),
        records_(lines_, layout_.separator) {
    if (layout_.header.empty()) {
      set_unnamed_columns(layout_.width);
    } else {
      set_header(layout_.header);
    }
    set_decimal_mark(layout_.decimal_mark);
  }

  bool next() override {
    std::vector<std::string_view>& row = cells();
    for (;;) {
      const CsvRecords::Status status = records_.next(row);
      if (status == CsvRecords::Status::end) return false;
      line_ = records_.first_line();
      if (status == CsvRecords::Status::bad_quotes) {
        refuse("{}: a quote is unmatched. Inside a quoted cell, write \" as \"\"", place(0));
      }
      const bool is_missing_value = records_.was_quoted() && layout_.width == 1;
      if (is_missing_value || !std::ranges::all_of(row, &std::string_view::empty)) break;
      ++empty_rows_;
      // pandas writes a row of missing values as bare separators, at the end of a file too.
      if (row.size() > 1) noted_empty_rows_ = empty_rows_;
    }
    count_rows(1);
    while (row.size() > layout_.width && row.back().empty()) row.pop_back();
    if (row.size() != layout_.width) {
      refuse(
          "{}: the row has {}, but the table has {}. Complete the row, or quote any cell that "
          "holds the separator{}",
          place(0), counted(row.size(), "cell"), counted(layout_.width, "column"), layout_advice());
    }
    return true;
  }

  std::optional<Block> next_block() override {
    constexpr std::size_t block_bytes = std::size_t{1} << 19U;
    const std::size_t width = layout_.width;
    const std::size_t capacity = std::max<std::size_t>(block_bytes / width, 16);
    std::size_t rows = 0;
    for (; rows < capacity; ++rows) {
      const auto line = lines_.peek();
      if (!line || line->size() != 2 * width - 1) break;
      bits_.resize(capacity * width);
      if (!decode_bits(*line, layout_.separator, width, &bits_[rows * width])) break;
      lines_.next();
    }
    if (rows == 0) return std::nullopt;
    line_ = lines_.line_number() - rows + 1;
    count_rows(rows);
    return Block::row_major(bits_.data(), rows, width);
  }

  [[nodiscard]] std::string place(std::size_t block_row) const override {
    return fmt::format("{}, line {}", name(), line_ + block_row);
  }

  [[nodiscard]] std::vector<std::string> notes() const override {
    std::vector<std::string> notes = layout_.notes;
    if (noted_empty_rows_ > 0) {
      notes.push_back(fmt::format("{}: {} skipped. An example with no values must be filled in.",
                                  name(), counted(noted_empty_rows_, "empty row")));
    }
    return notes;
  }

  [[nodiscard]] std::string digest() override { return lines_.source().digest(); }

 private:
  void count_rows(std::size_t count) {
    rows_ += count;
    noted_empty_rows_ = empty_rows_;
  }

  [[nodiscard]] std::string layout_advice() const override {
    if (rows_ > 1) return {};
    return has_header() ? ". If this line is the header, skip those above it with --skip-lines"
                        : ". If this line names the columns, give --header yes";
  }

  LineReader lines_;
  CsvLayout layout_;
  CsvRecords records_;
  std::vector<std::uint8_t> bits_;
  std::uint64_t line_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t empty_rows_ = 0;
  std::uint64_t noted_empty_rows_ = 0;  ///< All but the blank lines that end the file.
};

}  // namespace

std::unique_ptr<TableReader> open_csv(LineReader lines, const FileFormat& format,
                                      const TableHints& hints) {
  return std::make_unique<CsvReader>(std::move(lines), format, hints);
}

}  // namespace riskbound::detail
