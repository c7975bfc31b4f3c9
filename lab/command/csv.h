// Text for a CSV file that is opened in a spreadsheet.
#pragma once
#include <string>
#include <string_view>

#include "brokerd/base/text.h"

namespace brokerlab::lab {

// One cell. A spreadsheet would run text that begins like a formula, so that gets an apostrophe.
[[nodiscard]] inline std::string csv_text(std::string_view text) {
  const std::string plain = printable(text);
  const bool is_formula = trim(plain).find_first_of("=+-@") == 0;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char letter : plain) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace brokerlab::lab
