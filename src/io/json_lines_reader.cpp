#include <unordered_map>
#include <vector>

#include <nlohmann/json.hpp>

#include "io/table_formats.hpp"
#include "support/limits.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::detail {
namespace {

using Json = nlohmann::json;

/// Walks one JSON object and reports each value under its dotted key, such as "scores.0.f1".
class Flattener {
 public:
  using Sink = std::function<void(const std::string& key, std::string text)>;

  Flattener(const TableReader& reader, Sink sink) : reader_(&reader), sink_(std::move(sink)) {}

  bool null() { return leaf("null"); }
  bool boolean(bool value) { return leaf(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return leaf(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return leaf(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return leaf(text); }
  bool string(std::string& text) { return leaf(std::move(text)); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    key_.resize(levels_.back().prefix_size);
    key_ += name;
    constexpr std::size_t longest_key = 1U << 16U;
    if (key_.size() > longest_key) {
      refuse("{}: a dotted key is over the limit of {} bytes", reader_->place(), longest_key);
    }
    return true;
  }

  bool parse_error(std::size_t position, const std::string& token, const Json::exception& error) {
    if (std::string_view(error.what()).find("UTF-8") != std::string_view::npos) {
      refuse_encoding(reader_->place());
    }
    refuse(
        "{}, character {}: not valid JSON, at {}. Each line must be one whole object; NaN and "
        "Infinity are not JSON",
        reader_->place(), position, quote(token));
  }

 private:
  struct Level {
    std::size_t prefix_size;
    bool is_array;
    std::size_t items = 0;
  };

  void enter_value(bool is_object) {
    if (levels_.empty() && !is_object) refuse("{}: the line is no JSON object", reader_->place());
    if (!levels_.empty() && levels_.back().is_array) key(std::to_string(levels_.back().items++));
  }

  bool leaf(std::string text) {
    enter_value(false);
    sink_(key_, std::move(text));
    return true;
  }

  bool open(bool is_array) {
    enter_value(!is_array);
    if (levels_.size() >= limits::nesting) {
      refuse("{}: nesting is over the limit of {} levels", reader_->place(), limits::nesting);
    }
    if (!levels_.empty()) key_ += '.';
    levels_.push_back({key_.size(), is_array});
    return true;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  const TableReader* reader_;
  Sink sink_;
  std::string key_;
  std::vector<Level> levels_;
};

class JsonLinesReader final : public TableReader {
 public:
  JsonLinesReader(LineReader lines, const TableHints& hints)
      : TableReader(lines.source().name()),
        lines_(std::move(lines)),
        only_named_(hints.only_named) {
    std::vector<std::string> keys;
    std::size_t key_bytes = 0;
    line_ = lines_.line_number() + 1;
    parse(lines_.peek().value_or(""), [&](const std::string& key, const std::string& /*text*/) {
      key_bytes += key.size();
      const bool full = keys.size() >= limits::columns || key_bytes > limits::line_bytes;
      if (full && !only_named_) check_column_limit(place(0), limits::columns + 1);
      if (!full || find_name(hints.named, key)) keys.push_back(key);
    });
    if (keys.empty()) refuse("{}: the record has no values", place(0));
    set_header(only_named_ ? select_named(keys, hints.named) : keys);
    for (std::size_t i = 0; i < columns().size(); ++i) index_.emplace(columns()[i], i);
  }

  bool next() override {
    std::optional<std::string_view> line;
    while ((line = lines_.next()) && trimmed(*line).empty()) {
    }
    if (!line) return false;
    line_ = lines_.line_number();
    values_.assign(columns().size(), std::nullopt);
    parse(*line, [this](const std::string& key, std::string text) { store(key, std::move(text)); });
    cells().clear();
    for (const auto& value : values_) cells().push_back(value ? trimmed(*value) : "");
    return true;
  }

  [[nodiscard]] std::string place(std::size_t /*block_row*/) const override {
    return fmt::format("{}, line {}", name(), line_);
  }

  [[nodiscard]] std::string digest() override { return lines_.source().digest(); }

 private:
  void parse(std::string_view line, Flattener::Sink sink) const {
    Flattener flattener(*this, std::move(sink));
    Json::sax_parse(line.begin(), line.end(), &flattener);
  }

  /// A key that the first record lacks is still a column: a later record may have it.
  std::vector<std::string> select_named(const std::vector<std::string>& keys,
                                        const std::vector<std::string>& named) {
    std::vector<std::string> selected;
    for (const std::string& name : named) {
      const auto found = find_name(keys, name);
      if (!found) advice_ = ". The first record's keys are " + quote_list(keys);
      const std::string& key = found ? keys[*found] : name;
      if (std::ranges::find(selected, key) == selected.end()) selected.push_back(key);
    }
    return selected;
  }

  void store(const std::string& key, std::string text) {
    const auto found = index_.find(key);
    if (found == index_.end()) {
      if (only_named_) return;
      refuse(
          "{}: the key {} is not in the first record. Give all records the same keys, or name "
          "the one to read with --value",
          place(0), quote(key));
    }
    if (values_[found->second]) refuse("{}: the key {} occurs twice", place(0), quote(key));
    values_[found->second] = std::move(text);
  }

  [[nodiscard]] std::string layout_advice() const override { return advice_; }

  LineReader lines_;
  bool only_named_;
  std::uint64_t line_ = 0;
  std::string advice_;
  std::unordered_map<std::string, std::size_t> index_;
  std::vector<std::optional<std::string>> values_;
};

}  // namespace

std::unique_ptr<TableReader> open_json_lines(LineReader lines, const TableHints& hints) {
  return std::make_unique<JsonLinesReader>(std::move(lines), hints);
}

}  // namespace riskbound::detail
