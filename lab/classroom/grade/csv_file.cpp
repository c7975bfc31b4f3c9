#include "lab/classroom/grade/csv_file.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>

#include "lab/cluster/files.h"
#include "lab/command/errors.h"
#include "lab/course/variant.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kCsvFileBytesMax = 50'000'000;
constexpr std::string_view kUtf8Bom = "\xef\xbb\xbf";

using CsvRows = std::vector<std::vector<std::string>>;

void add_csv_cell(void* bytes, std::size_t size, void* rows) {
  const std::string_view cell(static_cast<const char*>(bytes), size);
  static_cast<CsvRows*>(rows)->back().emplace_back(cell);
}

void end_csv_row(int /*last_byte*/, void* rows) { static_cast<CsvRows*>(rows)->emplace_back(); }

}  // namespace

std::optional<std::size_t> CsvFile::column(const std::string& heading) const {
  const auto found = std::ranges::find(rows[0], folded_name(heading), folded_name);
  if (found == rows[0].end()) return std::nullopt;
  return found - rows[0].begin();
}

std::string CsvFile::text() const {
  std::string text(has_bom ? kUtf8Bom : "");
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) {
      if (&cell != row.data()) text += separator;
      if (cell.find_first_of("\",;\t\r\n ") == std::string::npos) {
        text += cell;
        continue;
      }
      std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
      csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
      text += quoted;
    }
    text += "\r\n";
  }
  return text;
}

std::optional<CsvFile> read_csv_file(const std::string& path) {
  return parse_csv_file(read_file(path, kCsvFileBytesMax).value_or(""), path);
}

std::optional<CsvFile> parse_csv_file(const std::string& whole, const std::string& path) {
  CsvFile file{.rows = {{}}, .has_bom = whole.starts_with(kUtf8Bom)};
  const std::string_view text = std::string_view(whole).substr(file.has_bom ? kUtf8Bom.size() : 0);
  if (text.find_first_not_of(" \r\n") == std::string_view::npos) return std::nullopt;
  // On both sites the first heading is a single word.
  const std::size_t first_separator = text.find_first_of(",;\t");
  if (first_separator != std::string_view::npos) file.separator = text[first_separator];

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, file.separator);
  csv_set_space_func(&parser, [](unsigned char) { return 0; });  // Blanks belong to their cell.
  const bool is_csv = csv_parse(&parser, text.data(), text.size(), add_csv_cell, end_csv_row,
                                &file.rows) == text.size() &&
                      csv_fini(&parser, add_csv_cell, end_csv_row, &file.rows) == 0;
  csv_free(&parser);
  if (!is_csv || whole.size() == kCsvFileBytesMax || text.find('\0') != std::string_view::npos) {
    throw BadUsage(fmt::format("{} is not a CSV file in UTF-8. Download it from the site again.",
                               in_quotes(path)));
  }
  file.rows.pop_back();
  for (auto& row : file.rows) row.resize(std::max(row.size(), file.rows[0].size()));
  return file;
}

}  // namespace brokerlab::lab
