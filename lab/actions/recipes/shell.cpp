#include "lab/actions/recipes/shell.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// A character, or a backslash with what it escapes.
struct ShellLetter {
  std::string_view text;
  bool in_single_quotes = false;  // The state before this character.
};
using ShellWord = std::vector<ShellLetter>;

// Splits at the blanks that are outside quotes. A comment at the end counts as one letter.
std::vector<ShellWord> shell_words_of(std::string_view line) {
  std::vector<ShellWord> words(1);
  for (char quote = 0; !line.empty();) {
    const char first = line[0];
    std::string_view rest = line;
    take_character(rest);
    if (first == '\\' && quote != '\'' && !rest.empty()) take_character(rest);
    std::size_t bytes = line.size() - rest.size();
    if (quote == 0 && first == '#' && words.back().empty()) bytes = line.size();
    if (quote == 0 && first == ' ') {
      words.emplace_back();
    } else {
      words.back().push_back({line.substr(0, bytes), quote == '\''});
    }
    if (first == quote) {
      quote = 0;
    } else if (quote == 0 && (first == '\'' || first == '"')) {
      quote = first;
    }
    line.remove_prefix(bytes);
  }
  return words;
}

std::size_t width_to_comma(const ShellWord& word, std::size_t from) {
  std::size_t width = 0;
  for (std::size_t i = from; i < word.size(); ++i) {
    width += shown_width(word[i].text);
    if (word[i].text == ",") break;
  }
  return width;
}

std::string wrap_comment(std::string_view text, const std::string& margin, std::size_t width) {
  const std::string wrapped = wrap(text, 0, std::max(width, margin.size() + 3) - margin.size() - 2);
  std::vector<std::string> lines;
  for (const std::string_view line : split(wrapped, '\n'))
    lines.push_back(margin + "# " + std::string(line));
  return join(lines, "\n");
}

}  // namespace

std::string shell_word(std::string_view text) {
  std::string word = printable(text);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(char(letter)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string wrap_shell_line(std::string_view line, std::size_t indent, std::size_t width) {
  constexpr std::size_t kBreakWidth = 2;  // A backslash, and a blank or a quote before it.
  const std::string margin(indent, ' ');
  if (line.starts_with("# ")) return wrap_comment(line.substr(2), margin, width);
  std::string text = margin;
  std::size_t column = indent;
  for (const ShellWord& word : shell_words_of(line)) {
    std::size_t word_width = 0;
    for (const ShellLetter& letter : word) word_width += shown_width(letter.text);
    if (text != margin) {
      const bool fits = column + 1 + word_width + kBreakWidth <= width;
      text += fits ? " " : " \\\n" + margin + "  ";
      column = fits ? column + 1 : indent + 2;
    }
    for (std::size_t i = 0; i < word.size(); ++i) {
      const auto& [letter, in_single_quotes] = word[i];
      // A word that is wider than a line continues with no indent, because an indent would split it
      // into two words.
      const bool follows_comma = i > 0 && word[i - 1].text == ",";
      const std::size_t needed = follows_comma ? width_to_comma(word, i) : shown_width(letter);
      if (column + needed + kBreakWidth > width) {
        text += in_single_quotes ? "'\\\n'" : "\\\n";
        column = in_single_quotes ? 1 : 0;
      }
      text += letter;
      column += shown_width(letter);
    }
  }
  return text;
}

}  // namespace brokerlab::lab
