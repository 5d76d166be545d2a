#include "io/losses/streamed_losses.hpp"

#include <bit>

#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {

void StreamedLosses::check_new_id(const LossRows& rows, std::size_t column) {
  const std::string id = rows.key(column);
  if (ids_.insert(id)) return;
  const std::string name = quote(rows.table().columns()[column]);
  rows.table().refuse_cell(
      column,
      fmt::format("the id {} is repeated. Remove the copy, pick rows with --where, or average "
                  "them with --unit {}. If they are different examples, give --ignore {}",
                  quote(id), name, name));
}

void StreamedLosses::read(LossRows& rows) {
  SummaryState& summary = summary_ ? *summary_ : summary_.emplace(rows.value_names(), options_);
  if (rows.value_names() != summary.names()) {
    refuse(
        "{} has the columns {}, but the first file has {}. To join files on their examples, give "
        "--id",
        rows.table().name(), quote_list(rows.value_names()), quote_list(summary.names()));
  }
  // Each file's own index starts again.
  if (rows.table().has_index() && rows.id_column() == 0) ids_.forget_numbers();

  const auto append = [&](const Block& block) {
    summary.append_checked(block, scale_);
    if (execution_->progress) execution_->progress(summary.rows());
  };
  const std::size_t width = summary.names().size();
  // A batch costs the joint methods a pass over their counts, so theirs are larger.
  const std::size_t values = std::size_t{1} << (summary.plan().joint.is_empty() ? 18U : 21U);
  const std::size_t capacity =
      width * std::clamp<std::size_t>(std::bit_floor(values / width), 16, 4096);
  std::vector<double> batch(capacity);
  std::size_t filled = 0;
  const auto flush = [&] {
    append(Block::row_major(batch.data(), std::exchange(filled, 0) / width, width));
  };
  for (;;) {
    if (const auto block = rows.next_block()) {
      if (filled > 0) flush();  // Rows must keep their order: random signs go by their numbers.
      try {
        append(*block);
      } catch (const InputError&) {
        rows.check_block(*block);  // It knows the place in the file.
        throw;
      }
      continue;
    }
    if (!rows.next()) break;
    if (const auto& id = rows.id_column()) check_new_id(rows, *id);
    for (std::size_t c = 0; c < width; ++c) batch[filled++] = rows.value(c);
    if (filled == capacity) flush();
  }
  flush();
}

}  // namespace riskbound::detail
