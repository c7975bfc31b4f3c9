#include "lab/classroom/answers/line_kinds.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "brokerd/base/text.h"
#include "lab/classroom/answers/shell_reader.h"
#include "lab/command/vocabulary.h"
#include "lab/course/lessons.h"
#include "lab/script/step.h"

namespace brokerlab::lab {
namespace {

constexpr std::ptrdiff_t kSentenceWordsMin = 4;
constexpr std::ptrdiff_t kPromptWordsMax = 6;
constexpr std::string_view kDigits = "0123456789";

std::ptrdiff_t count_words(std::string_view line) {
  return std::ranges::count_if(split(line, ' '), [](auto word) { return !word.empty(); });
}

// The words with which a line of an answer can begin.
const std::vector<std::string>& answer_first_words() {
  static const std::vector<std::string> words = [] {
    std::set<std::string> all = {"answer", "say", "let", "wait", "fails", "try", "when"};
    for (const CommandGroup& group : command_groups()) {
      for (const Command& command : group.commands) all.insert(first_word(command.words));
    }
    return std::vector(all.begin(), all.end());
  }();
  return words;
}

Variables any_values_for(std::string_view line) {
  Variables variables;
  for (std::string_view name : split(line, '$')) {
    if (name.starts_with('{')) name.remove_prefix(1);
    std::size_t size = 0;
    while (size < name.size() &&
           (std::isalnum(static_cast<unsigned char>(name[size])) != 0 || name[size] == '_')) {
      ++size;
    }
    variables[lower_case(name.substr(0, size))] = std::string(1, kValueToCome);
  }
  return variables;
}

bool reads_as_a_sentence(std::string_view line) {
  const auto is_plain_word = [](std::string_view word) {
    return word.size() > 1 && std::ranges::all_of(word, [](unsigned char letter) {
             return std::isalpha(letter) != 0 || letter == ',' || letter == '.' || letter > 127;
           });
  };
  if (line.find(" --") != std::string_view::npos) return false;
  const std::ptrdiff_t plain_words = std::ranges::count_if(split(line, ' '), is_plain_word);
  return plain_words >= kSentenceWordsMin + (has_arguments(line) ? 1 : 0) ||
         (is_capitalized(line) && !has_arguments(line));
}

bool looks_like_a_prompt(std::string_view prompt) {
  const std::ptrdiff_t words = count_words(prompt);
  if (prompt.ends_with("->") || prompt.ends_with("=>") || prompt.starts_with('#')) return false;
  return words == 1 ||
         (words <= kPromptWordsMax && prompt.find_first_of("@~/\\])") != std::string_view::npos);
}

}  // namespace

Invocation parse_written_command(std::string_view line) {
  return parse_command(read_words(line, any_values_for(line)));
}

std::string second_word(std::string_view line) {
  return first_word(trim(line.substr(first_word(line).size())));
}

bool is_valid_line(const std::string& line) {
  const std::string word = first_word(line);
  if (word == "answer" || word == "when") return line.find('=') != std::string::npos;
  try {
    if (starts_a_command(word)) {
      (void)parse_written_command(line);
    } else {
      (void)parse_step(line, any_values_for(line));
    }
  } catch (const BadUsage&) {
    return false;
  }
  return true;
}

bool command_acts(std::string_view line) {
  const std::string word = first_word(line);
  if (word == "say" || word == "let" || word == "wait") return false;
  if (word == "try" || word == "fails") line = trim(line.substr(word.size()));
  if (word == "course") return second_word(line) == "answer";
  try {
    const Invocation invocation = parse_written_command(line);
    return invocation.command != nullptr && invocation.command->words != "down" &&
           !invocation.command->only_looks(invocation.arguments);
  } catch (const BadUsage&) {
    return !is_harmless_word(first_word(line));
  }
}

std::string plain_command(std::string_view line) {
  std::string plain;
  for (const std::string_view part : split(line, ' ')) {
    if (part.starts_with('#')) break;
    if (!part.empty() && part != "course" && part != "try") plain += lower_case(part) + ' ';
  }
  return plain;
}

bool is_lesson_name(std::string_view word) {
  static const std::vector<std::string> names = lesson_names();
  return std::ranges::count(names, word) > 0;
}

bool is_harmless_word(const std::string& word) {
  // These only look too, but they decide how long an answer waits, and whether it goes on.
  if (word == "expect" || word == "settle" || !starts_a_command(word)) return false;
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (first_word(command.words) == word && command.use != Command::Use::kLooks) return false;
    }
  }
  return true;
}

bool has_arguments(std::string_view line) {
  return line.find_first_of("0123456789=$") != std::string_view::npos ||
         line.find(" --") != std::string_view::npos;
}

bool is_capitalized(std::string_view line) {
  return line.size() > 1 && std::isupper(static_cast<unsigned char>(line[0])) != 0 &&
         std::islower(static_cast<unsigned char>(line[1])) != 0;
}

bool is_bare_command(std::string_view line) {
  const std::string word = first_word(line);
  if (word.empty()) return false;
  if (is_capitalized(line) && (word == "say" || line.find_last_of(".:!?") == line.size() - 1)) {
    return false;
  }
  if (std::ranges::binary_search(answer_first_words(), word)) {
    const bool is_valid = is_valid_line(std::string(line));
    // A few plain words, such as "why" or "start here", are more likely prose than a mistake.
    if (!is_capitalized(line)) {
      return is_valid || (has_arguments(line) && !reads_as_a_sentence(line));
    }
    // A word processor gives commands a capital, but "Step 2" and "Run 1" are headings.
    if (!is_valid) return line.find(" --") != std::string_view::npos;
    const Command* const command =
        starts_a_command(word) ? parse_written_command(line).command : nullptr;
    return command == nullptr || command->traits.in_answers;
  }
  // A line with a typing mistake must be reported. To leave it out would change the answer.
  if (word.ends_with(':') || reads_as_a_sentence(line)) return false;
  const std::optional<std::string> meant = closest(word, answer_first_words());
  if (!meant || *meant == "say" || is_harmless_word(*meant)) return false;
  // Many lone words are near a command: "done" is no mistake for `down`, nor "steps" for `step`.
  if (word.size() == line.size() && !std::ranges::is_permutation(word, *meant)) return false;
  return is_valid_line(*meant + std::string(line.substr(word.size())));
}

bool is_ctl_command(std::string_view line) {
  if (!starts_with_ctl(line)) return false;
  const std::string_view rest = trim(line.substr(first_word(line).size()));
  return std::ranges::binary_search(answer_first_words(), first_word(rest)) ||
         (!rest.empty() && !reads_as_a_sentence(rest));
}

std::optional<PromptedLine> after_prompt(std::string_view line) {
  for (const std::string_view prompt : {"ctl>", "ctl (frozen)>"}) {
    if (line.starts_with(prompt)) return PromptedLine{trim(line.substr(prompt.size())), true};
  }
  if (starts_with_ctl(line) || starts_a_command(first_word(line))) return std::nullopt;
  // The usual theme of Oh My Zsh has an arrow at the start of the prompt, and no mark at its end.
  if (line.starts_with("\u279c") && line.find("ctl ") != std::string_view::npos) {
    return PromptedLine{line.substr(line.rfind(' ', line.find("ctl ")) + 1)};
  }
  // A prompt may lack the blank at its end.
  std::size_t end = line.find("$ctl ");
  if (end != std::string_view::npos) ++end;
  for (const std::string_view mark :
       {"$ ", "$\t", "% ", "# ", "> ", "\u276f ", "\u00bb ", "\u03bb "}) {
    if (const std::size_t at = line.find(mark); at != std::string_view::npos) {
      end = std::min(end, at + mark.size());
    }
  }
  if (end == std::string_view::npos || !looks_like_a_prompt(trim(line.substr(0, end)))) {
    return std::nullopt;
  }
  return PromptedLine{trim(line.substr(end))};
}

ListItem without_list_marker(std::string_view line) {
  for (const std::string_view bullet : {"- ", "* ", "+ ", "> ", "\u2022", "\u2013 "}) {
    if (line.starts_with(bullet)) return {trim(line.substr(bullet.size())), true};
  }
  std::string_view rest = line;
  if (first_word(rest) == "step") rest = trim(rest.substr(first_word(rest).size()));
  if (rest.starts_with('(')) rest.remove_prefix(1);
  std::size_t size = std::min(rest.find_first_not_of(kDigits), rest.size());
  if (size == 0 && rest.size() > 2 && (rest.substr(1, 2) == ") " || rest.substr(1, 2) == ". ")) {
    size = 1;  // A letter, as in "a)".
  }
  if (size == 0) return {line};
  rest = trim(rest.substr(size));
  if (rest.find_first_of(".):-") == 0) return {trim(rest.substr(1)), true, true};
  // The shell's `history` prints numbers with no mark.
  return starts_with_ctl(rest) ? ListItem{rest, true, true} : ListItem{line};
}

std::string_view without_remark(std::string_view text) {
  if (text.find_first_of("\"'") != std::string_view::npos) return text;
  for (const std::string_view mark : {" - ", " \u2013 ", " \u2014 ", " (", " -> ", " // "}) {
    text = trim(text.substr(0, text.find(mark)));
  }
  const bool may_be_a_sentence = is_capitalized(text) && !starts_with_ctl(text);
  if (text.ends_with('.') && (!may_be_a_sentence || has_arguments(text))) text.remove_suffix(1);
  return text;
}

std::string as_a_terminal_shows(std::string_view line) {
  std::string shown;
  while (!line.empty()) {
    std::size_t size = 1;
    if (line.starts_with("\x1b[")) {
      size = line.find_first_not_of("0123456789;?", 2);
      if (size != std::string_view::npos) ++size;
    } else if (line.starts_with("\x1b]")) {
      size = std::min(line.find('\a'), line.find("\x1b\\"));
      if (size != std::string_view::npos) size += line[size] == '\a' ? 1 : 2;
    } else if (line[0] == '\b') {
      if (!shown.empty()) shown.pop_back();
    } else if (line[0] != '\a') {
      shown += line[0];
    }
    line.remove_prefix(std::min(size, line.size()));
  }
  return shown;
}

}  // namespace brokerlab::lab
