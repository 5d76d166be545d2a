#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "io/npy_header.hpp"
#include "io/table_formats.hpp"
#include "support/blocks.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

constexpr std::size_t rows_chunk_bytes = std::size_t{1} << 22U;

float widen_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1F;
  const int fraction = bits & 0x3FF;
  float magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
  if (exponent < 0x1F) {
    magnitude = std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 0x400 : 0)),
                           std::max(exponent, 1) - 25);
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

class NpyReader final : public TableReader {
 public:
  explicit NpyReader(std::unique_ptr<ByteSource> source)
      : TableReader(source->name()),
        source_(std::move(source)),
        header_(read_npy_header(*source_)) {
    set_unnamed_columns(header_.columns);
  }

  std::optional<Block> next_block() override { return take(header_.rows); }

  bool next() override {
    const auto row = take(1);
    if (!row) return false;
    texts_.resize(header_.columns);
    for (std::size_t i = 0; i < texts_.size(); ++i) texts_[i] = number_text(*row, 0, i);
    cells().assign(texts_.begin(), texts_.end());
    return true;
  }

  [[nodiscard]] std::string place(std::size_t block_row) const override {
    return fmt::format("{}, row {}", name(), current_row_ + block_row + 1);
  }

  [[nodiscard]] std::string digest() override { return source_->digest(); }

 private:
  std::optional<Block> take(std::uint64_t most) {
    if (taken_ == loaded_.rows) {
      if (next_row_ == header_.rows) {
        if (source_->fill_to(1))
          refuse("{} goes on after its array. Save one array a file", name());
        return std::nullopt;
      }
      load();
    }
    const Block block =
        slice_rows(loaded_, taken_, std::min<std::size_t>(most, loaded_.rows - taken_));
    current_row_ = next_row_;
    taken_ += block.rows;
    next_row_ += block.rows;
    return block;
  }

  void load() {
    const std::size_t row_bytes = header_.columns * header_.item_bytes;
    const std::size_t rows =
        header_.by_column
            ? header_.rows
            : std::min<std::size_t>(header_.rows - next_row_, rows_chunk_bytes / row_bytes + 1);
    // The buffer grows only as bytes arrive, whatever the header claims.
    bytes_.clear();
    while (bytes_.size() < rows * row_bytes) {
      if (!source_->fill_to(1)) {
        refuse("{} ends before its {}. Copy or save it again", name(),
               counted(header_.rows, "row"));
      }
      const std::string_view part = source_->window().substr(0, rows * row_bytes - bytes_.size());
      bytes_.insert(bytes_.end(), part.begin(), part.end());
      source_->consume(part.size());
    }
    for (std::size_t i = 0; header_.swapped && i < bytes_.size(); i += header_.item_bytes) {
      std::reverse(&bytes_[i], &bytes_[i] + header_.item_bytes);
    }
    loaded_ = header_.by_column ? Block::column_major(bytes_.data(), rows, header_.columns)
                                : Block::row_major(bytes_.data(), rows, header_.columns);
    loaded_.type = header_.type;
    if (header_.type == ElementType::float32 && header_.item_bytes == 2) widen();
    taken_ = 0;
  }

  void widen() {
    widened_.resize(bytes_.size() / 2);
    for (std::size_t i = 0; i < widened_.size(); ++i) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, &bytes_[2 * i], sizeof bits);
      widened_[i] = widen_half(bits);
    }
    loaded_.data = widened_.data();
  }

  std::unique_ptr<ByteSource> source_;
  NpyHeader header_;
  std::vector<char> bytes_;
  std::vector<float> widened_;
  std::vector<std::string> texts_;
  Block loaded_;
  std::size_t taken_ = 0;
  std::uint64_t current_row_ = 0;
  std::uint64_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> open_npy(std::unique_ptr<ByteSource> source) {
  return std::make_unique<NpyReader>(std::move(source));
}

}  // namespace riskbound::detail
