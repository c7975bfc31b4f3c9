// The words of the course. Their one source is docs/glossary.md, which the build puts into the
// binary.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

struct GlossaryEntry {
  std::string term;
  std::vector<std::string> other_names;  // "HW" for "high watermark".
  std::string meaning;                   // One paragraph, on one line.
  std::string lesson;                    // The lesson that explains it.

  // The first sentence of the meaning. A lesson explains the term with this very sentence.
  [[nodiscard]] std::string definition() const;
};

[[nodiscard]] std::string_view glossary_page();  // The text of docs/glossary.md.
[[nodiscard]] const std::vector<GlossaryEntry>& glossary();

// The entry with this name or other name, or null. Capitals, hyphens and a plural make no
// difference.
[[nodiscard]] const GlossaryEntry* find_in_glossary(std::string_view term);

[[nodiscard]] Command glossary_command();

}  // namespace brokerlab::lab
