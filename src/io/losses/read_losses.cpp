#include "io/losses/read_losses.hpp"

#include <set>

#include "io/losses/joined_losses.hpp"
#include "io/losses/streamed_losses.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

enum class Arrangement : std::uint8_t { wide, held, file_per_candidate };

/// The first table decides for all.
Arrangement arrangement_of(const LossFiles& files, const LossRows& first) {
  const ColumnRoles& roles = files.roles;
  if (!roles.candidate.empty()) return Arrangement::held;
  const Arrangement stacked = roles.unit.empty() ? Arrangement::wide : Arrangement::held;
  if (files.paths.size() == 1 || roles.stack) return stacked;
  if (!roles.id.empty()) return Arrangement::file_per_candidate;
  const bool has_named_id =
      first.id_column() && !(first.id_column() == 0 && first.table().has_index());
  if (!has_named_id && roles.unit.empty()) {
    refuse(
        "the files could hold the same examples, or different ones. Give --id, the column that "
        "joins their examples, or --stack if each holds more rows of one table");
  }
  return first.value_names().size() > 1 ? stacked : Arrangement::file_per_candidate;
}

/// The files' names without directory and extensions or, where two are then alike, their paths.
std::vector<std::string> file_names(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::string> stems;
  std::vector<std::string> whole;
  for (const auto& path : paths) {
    stems.push_back(printable((path.extension() == ".gz" ? path.stem() : path).stem().string()));
    whole.push_back(printable(path.string()));
  }
  const auto distinct = [](const auto& names) {
    return std::set(names.begin(), names.end()).size() == names.size();
  };
  if (!distinct(whole)) refuse("a file is given twice");
  return distinct(stems) ? stems : whole;
}

std::vector<std::string> candidates_of_file(const std::string& file,
                                            std::vector<std::string> columns) {
  if (columns.size() == 1) return {file};
  for (std::string& column : columns) column.insert(0, file + ":");
  return columns;
}

/// Rows that are stacked twice would overstate n.
void refuse_copies(const LossFiles& files, const std::vector<std::string>& digests) {
  const auto first =
      static_cast<std::size_t>(std::ranges::find(digests, digests.back()) - digests.begin());
  if (first + 1 == digests.size()) return;
  refuse("{} and {} have the same content, so their examples would count twice",
         quote(files.paths[first].string()), quote(files.paths[digests.size() - 1].string()));
}

}  // namespace

LossType cell_type(const LossFiles& files) {
  LossType type = files.summary.loss;
  type.zero_one = type.zero_one || !files.roles.label.empty();
  return type;
}

LossesRead read_losses(const LossFiles& files, const TableOpener& open,
                       const Execution& execution) {
  if (files.paths.empty()) refuse("there is no file to read");
  const std::vector<std::string> names = file_names(files.paths);
  const LossScale scale(cell_type(files));
  const TableHints hints = hints_for(files.roles, scale);
  SummaryOptions options = files.summary;
  // An average of 0/1 losses is no 0/1 loss.
  options.loss.zero_one = scale.type().zero_one && files.roles.unit.empty();

  StreamedLosses streamed(options, execution);
  JoinedLosses joined(scale, execution);
  Arrangement arrangement = Arrangement::wide;
  std::vector<std::string> digests;
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < files.paths.size(); ++i) {
    const auto table = open(files.paths[i], hints);
    LossRows rows(*table, files.roles, scale);
    if (i == 0) arrangement = arrangement_of(files, rows);
    if (arrangement == Arrangement::wide) {
      streamed.read(rows);
    } else {
      joined.read(rows, arrangement == Arrangement::held
                            ? rows.value_names()
                            : candidates_of_file(names[i], rows.value_names()));
    }
    constexpr std::size_t most_notes = 20;
    for (std::string& note : rows.finish()) {
      if (notes.size() < most_notes) notes.push_back(std::move(note));
    }
    digests.push_back(table->digest());
    if (arrangement != Arrangement::file_per_candidate) refuse_copies(files, digests);
  }
  SummaryState summary =
      arrangement == Arrangement::wide ? streamed.finish() : joined.finish(options, notes);
  return {std::move(summary), std::move(digests), std::move(notes)};
}

}  // namespace riskbound::detail
