#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <riskbound/block.hpp>
#include <riskbound/file_format.hpp>

#include "io/cell_text.hpp"

namespace riskbound::detail {

/// A table of any format, read once, row by row. Every row has one cell for each column.
class TableReader {
 public:
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  virtual ~TableReader() = default;

  /// Moves to the next row; false at the end.
  virtual bool next() = 0;

  /// A faster way on, where the format allows it: some of the next rows, as numbers. If it gives
  /// nothing, go on with `next`. The block lasts until either is called again.
  virtual std::optional<Block> next_block() { return std::nullopt; }

  /// Where the current row is ("losses.csv, line 12"), or that row of the current block.
  [[nodiscard]] virtual std::string place(std::size_t block_row) const = 0;
  [[nodiscard]] std::string place() const { return place(0); }

  /// What the user should know of how the table was read. Complete after the last row.
  [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }
  /// SHA-256 of the file, if `TableHints::digest` asked for it. Call it once, after the last row.
  [[nodiscard]] virtual std::string digest() { return {}; }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Distinct and never empty: a table without a header has "column 1", "column 2", ...
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] bool has_header() const { return has_header_; }
  /// Whether the first column holds row names, as pandas and R write them.
  [[nodiscard]] bool has_index() const { return has_index_; }

  /// @throws InputError, naming `option` and the columns there are, if there is no such column.
  [[nodiscard]] std::size_t column(std::string_view name, std::string_view option) const;

  /// The same for lists of names, with commas between them.
  [[nodiscard]] std::vector<std::size_t> columns_in(const std::vector<std::string>& lists,
                                                    std::string_view option) const;

  /// Trimmed, and valid until the reader moves.
  [[nodiscard]] std::string_view cell(std::size_t column) const { return cells_[column]; }
  [[nodiscard]] DecimalMark decimal_mark() const { return decimal_mark_; }

  /// The cell as a number, True as 1 and False as 0.
  /// @throws InputError if it is missing or anything else.
  [[nodiscard]] double number(std::size_t column) const {
    const std::string_view text = cells_[column];
    if (text.size() == 1 && text[0] >= '0' && text[0] <= '9') return text[0] - '0';
    return parse_cell(column);
  }
  /// The cell as a name or an id.
  /// @throws InputError if it is empty or not UTF-8.
  [[nodiscard]] std::string_view text(std::size_t column) const;

  [[noreturn]] void refuse_cell(std::size_t column, std::string_view problem,
                                std::size_t block_row = 0) const;

 protected:
  explicit TableReader(std::string name) : name_(std::move(name)) {}

  /// Checks the names, and marks an unnamed first column as the index.
  void set_header(std::vector<std::string> names);
  void set_unnamed_columns(std::size_t count);
  void set_decimal_mark(DecimalMark mark) { decimal_mark_ = mark; }
  [[nodiscard]] std::vector<std::string_view>& cells() { return cells_; }

  /// A remedy to add to a refusal of the current row, where the layout may be to blame.
  [[nodiscard]] virtual std::string layout_advice() const { return {}; }

 private:
  [[nodiscard]] double parse_cell(std::size_t column) const;

  std::string name_;
  std::vector<std::string> columns_;
  std::vector<std::string_view> cells_;
  bool has_header_ = false;
  bool has_index_ = false;
  DecimalMark decimal_mark_ = DecimalMark::point;
};

/// What the caller knows of a table, which helps to find its header.
struct TableHints {
  std::vector<std::string> named{};  ///< Columns that the user named.
  bool only_named = false;  ///< No other column will be read, so JSON records may differ in them.
  /// Whether a number could be a value. A first row of such numbers is data, not names.
  std::function<bool(double)> admits = [](double) { return true; };
  bool digest = false;
};

/// Opens CSV, TSV, JSON Lines or .npy, gzipped or not, by its content. "-" is standard input.
[[nodiscard]] std::unique_ptr<TableReader> open_table(const std::filesystem::path& path,
                                                      const FileFormat& format,
                                                      const TableHints& hints);

/// Whether a column of this name holds the rows' own names or numbers, and no values.
[[nodiscard]] bool names_rows(std::string_view column);

void check_column_limit(std::string_view place, std::size_t columns);

}  // namespace riskbound::detail
