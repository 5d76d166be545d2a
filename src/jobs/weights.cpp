#include <riskbound/weights.hpp>

#include "certificate/contents.hpp"
#include "io/atomic_file.hpp"
#include "io/byte_source.hpp"
#include "io/csv_sample.hpp"
#include "io/table_reader.hpp"
#include "support/json.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound {

using namespace detail;

namespace {

Weights from_json(const std::filesystem::path& path) {
  const std::string text = read_document(path);
  try {
    const Value document = parse_json(text);
    Weights weights;
    if (const auto* record = std::get_if<Record>(&document.variant())) {
      for (const Field& field : record->fields()) {
        weights.names.push_back(field.key);
        weights.values.push_back(field.value.number(field.key));
      }
    } else {
      for (const Value& item : document.list("weights"))
        weights.values.push_back(item.number("weight"));
    }
    return weights;
  } catch (const InputError& error) {
    refuse("{}: {}", printable(path.string()), error.what());
  }
}

double weight_in(const TableReader& table, std::size_t column) {
  const double weight = table.number(column);
  if (weight < 0) table.refuse_cell(column, fmt::format("the weight {} is negative", weight));
  return weight;
}

/// One weight a row, after its name if the table has two columns. The first row is the current one.
Weights from_rows(TableReader& table, std::size_t first_column) {
  Weights weights;
  const std::size_t last = table.columns().size() - 1;
  bool counts_rows = table.has_index() && first_column == 0;
  do {  // NOLINT(*-avoid-do-while)
    check_column_limit(table.name(), weights.values.size() + 1);
    counts_rows = counts_rows && table.cell(0) == std::to_string(weights.values.size());
    if (last > first_column)
      weights.names.emplace_back(without_formula_guard(table.text(first_column)));
    weights.values.push_back(weight_in(table, last));
  } while (table.next());
  if (counts_rows) weights.names.clear();  // pandas' default index names nothing.
  return weights;
}

Weights from_table(const std::filesystem::path& path) {
  // A first row such as "tuned,0.5" is a weight, which `open_table` would not decide.
  const auto unread = open_table(path, {.header = false}, {});
  const bool starts_with_weight = unread->next() && unread->columns().size() == 2 &&
                                  !is_value(unread->cell(0)) && is_value(unread->cell(1));
  const auto table =
      open_table(path, {.header = starts_with_weight ? std::optional(false) : std::nullopt}, {});
  if (!table->next()) refuse("{} has no weights", table->name());

  const std::size_t width = table->columns().size();
  const std::size_t first = table->has_index() && width > 2 ? 1 : 0;
  const bool has_names =
      width - first == 2 && (!is_value(table->cell(first)) || (first == 0 && table->has_index()) ||
                             find_name(table->columns(), "weight") == width - 1);
  if (width == 1 || has_names) return from_rows(*table, first);

  Weights weights;
  for (std::size_t column = first; column < width; ++column) {
    if (table->has_header()) weights.names.push_back(table->columns()[column]);
    weights.values.push_back(weight_in(*table, column));
  }
  if (table->next()) {
    refuse("{}: expected one row of weights, or the two columns candidate and weight",
           table->place());
  }
  return weights;
}

}  // namespace

Weights Weights::load(const std::filesystem::path& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    refuse("{}: weights are read from a regular file", printable(path.string()));
  }
  if (path == "-") refuse("weights are read from a file, not from standard input");
  return equal_ignoring_case(path.extension().string(), ".json") ? from_json(path)
                                                                 : from_table(path);
}

void Weights::save(const std::filesystem::path& path) const {
  if (!names.empty() && names.size() != values.size()) {
    refuse("there are {} for {}", counted(values.size(), "weight"), counted(names.size(), "name"));
  }
  std::string text = names.empty() ? "weight\n" : "candidate,weight\n";
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += fmt::format("{}{}\n", names.empty() ? "" : to_csv_text(names[i]) + ",", values[i]);
  }
  write_atomically(path, text);
}

Weights posterior_of(const Certificate& certificate) {
  const Contents& contents = certificate.data().contents;
  if (contents.job != "certify" || contents.predictor != "gibbs") {
    refuse(
        "this certificate has no posterior. Certify with a PAC-Bayes method, such as catoni or kl");
  }
  Weights posterior;
  for (const Value& item : contents.details.list("candidates")) {
    const Record& candidate = item.record("candidates");
    posterior.names.push_back(candidate.text("name"));
    posterior.values.push_back(candidate.number("posterior"));
  }
  return posterior;
}

}  // namespace riskbound
