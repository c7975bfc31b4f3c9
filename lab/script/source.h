// Turns a script's text, as people really save and paste it, into one standard form.
#pragma once
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

// A script that exceeds either limit is refused. The second also bounds a line once its variables
// are filled in.
inline constexpr std::size_t kScriptBytesMax = std::size_t{1} << 20;
inline constexpr std::size_t kScriptLineBytesMax = std::size_t{64} << 10;

struct SourceLine {
  int number = 0;
  std::string text;  // With no blanks around it, and no "$ ctl " in front.
};

// The text in UTF-8, with one kind of line end and plain blanks. Throws BadUsage.
[[nodiscard]] std::string plain_source(std::string_view source);

// The script's lines, without blank lines and comments. It takes UTF-8 or UTF-16, a BOM, and any
// kind of line end. A line that ends in a blank and a backslash goes on in the next.
[[nodiscard]] std::vector<SourceLine> source_lines(std::string_view source);

using Variables = std::map<std::string, std::string>;  // By name in lower case.

[[nodiscard]] bool is_variable_name(std::string_view text);

// These two fill in $name and ${name}, make $$ a dollar sign, and throw BadUsage.
// Prose keeps its quotes and its #, except for a pair of double quotes around the whole of it.
[[nodiscard]] std::string read_prose(std::string_view text, const Variables& variables);
// Quotes, straight or curly, hold a word together, and a word that begins with # ends the line.
// A variable's value is never split.
[[nodiscard]] std::vector<std::string> read_words(std::string_view text,
                                                  const Variables& variables);

}  // namespace brokerlab::lab
