#include "frame_reader.hpp"

#include <algorithm>

#include "io/cell_text.hpp"
#include "support/blocks.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::python {

class Frame::Reader final : public detail::TableReader {
 public:
  explicit Reader(const Frame& frame)
      : TableReader("the table"),
        frame_(&frame),
        texts_(frame.columns_.size()),
        all_numbers_(std::ranges::all_of(
            frame.columns_, [](const Column& column) { return column.numbers.columns > 0; })) {
    frame.names_.empty() ? set_unnamed_columns(texts_.size()) : set_header(frame.names_);
  }

  bool next() override {
    if (advance(1) == 0) return false;
    cells().resize(texts_.size());
    for (std::size_t c = 0; c < texts_.size(); ++c) {
      const Column& column = frame_->columns_[c];
      const bool is_text = column.numbers.columns == 0;
      if (!is_text) texts_[c] = detail::number_text(column.numbers, current_, 0);
      cells()[c] = is_text ? detail::trimmed(column.texts[current_]) : texts_[c];
    }
    return true;
  }

  std::optional<Block> next_block() override {
    if (!all_numbers_) return std::nullopt;
    const std::size_t width = texts_.size();
    const std::size_t rows = advance(std::max<std::size_t>((std::size_t{1} << 18U) / width, 32));
    if (rows == 0) return std::nullopt;
    values_.resize(rows * width);
    for (std::size_t c = 0; c < width; ++c) {
      const Block part = detail::slice_rows(frame_->columns_[c].numbers, current_, rows);
      detail::visit_elements(part, [&](const auto* data) {
        for (std::size_t r = 0; r < rows; ++r) {
          values_[c * rows + r] = static_cast<double>(data[detail::offset_of(part, r, 0)]);
        }
      });
    }
    return Block::column_major(values_.data(), rows, width);
  }

  [[nodiscard]] std::string place(std::size_t block_row) const override {
    return fmt::format("row {} (from 0)", current_ + block_row);
  }

 private:
  std::size_t advance(std::size_t most) {
    current_ = end_;
    end_ = std::min(end_ + most, frame_->rows_);
    return end_ - current_;
  }

  const Frame* frame_;
  std::vector<std::string> texts_;
  bool all_numbers_;
  std::vector<double> values_;
  std::size_t current_ = 0;
  std::size_t end_ = 0;
};

Frame::Frame(std::vector<std::string> names, const nb::list& columns) : names_(std::move(names)) {
  if (nb::len(columns) == 0 || (!names_.empty() && names_.size() != columns.size())) {
    detail::refuse("the table has {} and {}", detail::counted(columns.size(), "column"),
                   detail::counted(names_.size(), "name"));
  }
  for (const nb::handle given : columns) {
    Column& column = columns_.emplace_back();
    if (nb::isinstance<nb::list>(given)) {
      column.texts = nb::cast<std::vector<std::string>>(given);
    } else {
      column.owner = nb::cast<Array>(given);
      column.numbers = to_block(column.owner);
    }
    const std::size_t rows = column.numbers.rows + column.texts.size();
    if (columns_.size() == 1) rows_ = rows;
    if (rows != rows_) {
      detail::refuse("the column {} has {}, but the first has {}",
                     names_.empty() ? "" : detail::quote(names_[columns_.size() - 1]),
                     detail::counted(rows, "row"), detail::with_commas(rows_));
    }
  }
}

std::unique_ptr<detail::TableReader> Frame::open() const { return std::make_unique<Reader>(*this); }

}  // namespace riskbound::python
