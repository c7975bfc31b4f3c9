// A CSV file that a course site has written, and that we change in a few cells.
#pragma once
#include <optional>
#include <string>
#include <vector>

namespace brokerlab::lab {

struct CsvFile {
  std::vector<std::vector<std::string>> rows;  // The first has the headings. None is shorter.
  char separator = ',';  // A spreadsheet may have saved it with semicolons or tabs.
  bool has_bom = false;

  // Capitals, and blanks around it, make no difference.
  [[nodiscard]] std::optional<std::size_t> column(const std::string& heading) const;
  [[nodiscard]] std::string text() const;
};

// Nothing if there is no such file, or if it is empty. Throws BadUsage.
[[nodiscard]] std::optional<CsvFile> read_csv_file(const std::string& path);
// The same for a text. `path` is for the message.
[[nodiscard]] std::optional<CsvFile> parse_csv_file(const std::string& whole,
                                                    const std::string& path);

}  // namespace brokerlab::lab
