#include "lab/script/source.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {
namespace {

using Marks = std::initializer_list<std::string_view>;

constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
const Marks kDoubleQuotes = {"\"", "\u201c", "\u201d", "\u201e"};
const Marks kSingleQuotes = {"'", "\u2018", "\u2019"};
// Word processors turn "--" into these.
const Marks kLongDashes = {"\u2013-", "\u2014-", "\u2013", "\u2014"};

// Removes the first of `marks` that `text` starts with.
bool take(std::string_view& text, Marks marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

std::string from_utf16(std::string source) {
  std::string converted(source.size() * 2, '\0');
  char* in = source.data();
  char* out = converted.data();
  std::size_t in_left = source.size();
  std::size_t out_left = converted.size();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    ::iconv(converter, &in, &in_left, &out, &out_left);
    ::iconv_close(converter);
  }
  if (in_left > 0) throw BadUsage("The script is not proper UTF-16. Save it as UTF-8.");
  converted.resize(converted.size() - out_left);
  return converted;
}

// The text with one kind of line end, plain blanks for no-break ones, and no BOM or zero-width
// space.
std::string plain_text(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (take(text, {"\r\n", "\r"})) {
      plain += '\n';
    } else if (take(text, {"\u00a0", "\u202f"})) {
      plain += ' ';
    } else if (!take(text, {"\ufeff", "\u200b"})) {
      plain += text[0];
      text.remove_prefix(1);
    }
  }
  return plain;
}

std::string_view without_prompt(std::string_view line) {
  if (take(line, {"$ ", "$\t"})) line = trim(line);
  const std::string first = lower_case(line.substr(0, line.find_first_of(" \t")));
  const bool is_ctl = first == "ctl" || first.ends_with("/ctl");
  if (is_ctl && !first.starts_with('#') && first.size() < line.size()) {
    return trim(line.substr(first.size()));
  }
  return line;
}

void require_plain_line(std::string_view line) {
  if (line.size() > kScriptLineBytesMax) {
    throw BadUsage(fmt::format("This line is longer than {} bytes.", kScriptLineBytesMax));
  }
  for (const std::string_view part : split(line, '\t')) {
    // Hebrew and Arabic text may have marks of direction. They are escaped where it is shown.
    if (printable(part) == in_plain_order(part)) continue;
    throw BadUsage(fmt::format(
        "{} has a control character, or is not UTF-8. Save the script as plain text in UTF-8.",
        in_quotes(part)));
  }
}

const std::string& value_of(std::string_view name, const Variables& variables) {
  if (const auto found = variables.find(lower_case(name)); found != variables.end()) {
    return found->second;
  }
  if (lower_case(name) == "brokerlab_bootstrap") {
    throw BadUsage(fmt::format(
        "${} is in a program's environment, and is not a variable of the script. In the words of "
        "`app start`, write {{bootstrap}}. For `sh -c`, use single quotes.",
        name));
  }
  std::vector<std::string> names;
  for (const auto& [known, value] : variables) names.push_back(known);
  throw BadUsage(fmt::format("No `let` has given ${} a value.{} For a dollar sign, write $$.", name,
                             did_you_mean(name, names)));
}

// Moves one character from `text` to `out`, or the value of the variable that stands there.
void take_expanded(std::string_view& text, const Variables& variables, std::string& out) {
  if (take(text, {"$$"})) {
    out += '$';
    return;
  }
  std::string_view rest = text;
  const bool braced = take(rest, {"${"});
  std::string_view name;
  if (braced || take(rest, {"$"})) name = rest.substr(0, rest.find_first_not_of(kNameCharacters));
  rest.remove_prefix(name.size());
  if (is_variable_name(name) && (!braced || take(rest, {"}"}))) {
    out += value_of(name, variables);
    text = rest;
  } else {
    out += text[0];
    text.remove_prefix(1);
  }
}

void require_room(std::size_t bytes) {
  if (bytes <= kScriptLineBytesMax) return;
  throw BadUsage(fmt::format("With its variables filled in, this line is longer than {} bytes.",
                             kScriptLineBytesMax));
}

// Does nothing and returns false unless `text` starts at a quotation mark.
bool take_quoted(std::string_view& text, const Variables& variables, std::string& word) {
  // Between straight quotes, curly ones are only text.
  const std::string_view opening = text.substr(0, 1);
  const Marks straight = {opening};
  const bool expands = take(text, kDoubleQuotes);
  if (!expands && !take(text, kSingleQuotes)) return false;
  const bool curly = opening != "\"" && opening != "'";
  while (!take(text, !curly ? straight : expands ? kDoubleQuotes : kSingleQuotes)) {
    if (text.empty()) {
      throw BadUsage("A quotation is not closed. To keep an apostrophe, put the word in \"\".");
    }
    if (expands && (text.starts_with("\\\"") || text.starts_with("\\\\"))) {
      word += text[1];
      text.remove_prefix(2);
    } else if (expands) {
      take_expanded(text, variables, word);
      require_room(word.size());
    } else {
      word += text[0];
      text.remove_prefix(1);
    }
  }
  return true;
}

// True if the last word follows `app start NAME`. Elsewhere a long dash by itself may be a value.
bool is_before_a_program(const std::vector<std::string>& words) {
  const std::size_t count = words.size();
  return count >= 4 && lower_case(words[count - 4]) == "app" &&
         lower_case(words[count - 3]) == "start";
}

}  // namespace

std::string plain_source(std::string_view source) {
  const bool utf16 = source.starts_with("\xff\xfe") || source.starts_with("\xfe\xff");
  return utf16 ? plain_text(from_utf16(std::string(source))) : plain_text(source);
}

std::vector<SourceLine> source_lines(std::string_view source) {
  const std::string text = plain_source(source);
  std::vector<SourceLine> lines;
  int number = 0;
  bool continued = false;
  for (const std::string_view raw_line : split(text, '\n')) {
    ++number;
    std::string_view line = continued ? trim(raw_line) : without_prompt(trim(raw_line));
    if (line.empty() || (!continued && line.starts_with('#'))) {
      continued = false;
      continue;
    }
    const bool continues = line.ends_with(" \\") || line.ends_with("\t\\");
    if (continues) line = trim(line.substr(0, line.size() - 1));
    if (std::exchange(continued, continues)) {
      lines.back().text.append(" ").append(line);
    } else {
      lines.push_back({number, std::string(line)});
    }
  }
  return lines;
}

bool is_variable_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         text.find_first_not_of(kNameCharacters) == std::string_view::npos;
}

std::string read_prose(std::string_view text, const Variables& variables) {
  require_plain_line(text);
  if (std::string_view inner = text; take(inner, kDoubleQuotes)) {
    std::size_t close = inner.size();
    for (const std::string_view quote : kDoubleQuotes) close = std::min(close, inner.find(quote));
    if (std::string_view tail = inner.substr(close); take(tail, kDoubleQuotes) && tail.empty()) {
      text = inner.substr(0, close);
    }
  }
  std::string prose;
  while (!text.empty()) {
    take_expanded(text, variables, prose);
    require_room(prose.size());
  }
  std::ranges::replace(prose, '\t', ' ');
  return prose;
}

std::vector<std::string> read_words(std::string_view text, const Variables& variables) {
  require_plain_line(text);
  std::vector<std::string> words;
  std::size_t bytes = 0;
  for (text = trim(text); !text.empty() && text[0] != '#'; text = trim(text)) {
    std::string& word = words.emplace_back();
    if (std::string_view rest = text;
        take(rest, kLongDashes) &&
        (is_variable_name(rest.substr(0, 1)) || is_before_a_program(words))) {
      word = "--";
      text = rest;
    }
    while (!text.empty() && text[0] != ' ' && text[0] != '\t') {
      if (!take_quoted(text, variables, word)) take_expanded(text, variables, word);
      require_room(bytes + word.size());
    }
    bytes += word.size();
  }
  return words;
}

}  // namespace brokerlab::lab
