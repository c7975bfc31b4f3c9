#include "lab/ui/page/held_back.h"

#include <algorithm>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

// It goes by the words alone, because the variables of a later line have no values yet.
struct LineWords {
  std::string first;  // After any `when`.
  bool is_about_it = false;
};

LineWords words_about(const std::string& subject, std::string_view line) {
  while (first_word(line) == "when") {
    for (int i = 0; i < 2; ++i) line = trim(line.substr(first_word(line).size()));
  }
  const std::string first = first_word(line);
  const auto names_it = [&](std::string_view word) {
    return subject == "lost" ? word.starts_with("lost:")
                             : word.starts_with("leader:") && word.find('@') != std::string::npos;
  };
  const bool has_fact = first == "ask" || first == "expect" || first == "get";
  return {first, has_fact ? std::ranges::any_of(split(line, ' '), names_it)
                          : first == "audit" && subject == "lost"};
}

bool is_held_back(const std::string& subject, const Script& script, std::size_t lines_played) {
  bool is_asked = false;
  bool is_told = false;
  for (std::size_t i = 0; i < lines_played; ++i) {
    const auto [first, is_about_it] = words_about(subject, script.lines[i].text);
    if (first == "section") is_told = false;
    if (first == "ask") {
      is_asked = is_asked || is_about_it;
    } else if (is_about_it || (is_asked && first == "expect")) {
      is_asked = false;
      is_told = true;
    }
  }
  if (is_asked) return true;
  for (std::size_t i = lines_played; i < script.lines.size(); ++i) {
    const auto [first, is_about_it] = words_about(subject, script.lines[i].text);
    if (is_about_it) return first == "ask" && !is_told;
  }
  return false;
}

}  // namespace

std::vector<std::string> held_back(const Script& script, std::size_t lines_played) {
  std::vector<std::string> subjects = {"belief", "lost"};
  std::erase_if(subjects, [&](auto& each) { return !is_held_back(each, script, lines_played); });
  return subjects;
}

}  // namespace brokerlab::lab
