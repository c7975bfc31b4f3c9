#include "lab/command/advice/tool_line.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {
namespace {

bool ends_a_shell_command(const std::string& word) {
  return word == "|" || word == ";" || word.starts_with('&') || word.starts_with('>') ||
         word.starts_with('<') || word.starts_with("2>");
}

bool is_option_among(std::string_view word, std::string_view names) {
  return std::ranges::count(split(names, '|'), word.substr(0, word.find('='))) > 0;
}

}  // namespace

ToolLine::ToolLine(const CommandWords& words, std::size_t at)
    : tool_(lower_case(words[at].substr(words[at].find_last_of("/\\") + 1))) {
  for (const std::string_view ending : {".sh", ".bat", ".exe"}) {
    if (tool_.ends_with(ending)) tool_.resize(tool_.size() - ending.size());
  }
  const auto program = words.begin() + static_cast<std::ptrdiff_t>(at);
  before_.assign(words.begin(), program);
  for (auto word = program + 1; word != words.end() && !ends_a_shell_command(*word); ++word) {
    const bool is_last = word->ends_with(';');
    words_.push_back(word->substr(0, word->size() - (is_last ? 1 : 0)));
    if (is_last) break;
  }
}

bool ToolLine::has(std::string_view names) {
  bool found = false;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (!is_option_among(words_[i], names)) continue;
    used_.insert(i);
    found = true;
  }
  return found;
}

std::vector<std::string> ToolLine::values(std::string_view names) {
  std::vector<std::string> found;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (!is_option_among(words_[i], names)) continue;
    used_.insert(i);
    if (const std::size_t equals = words_[i].find('='); equals != std::string::npos) {
      found.push_back(words_[i].substr(equals + 1));
    } else if (i + 1 < words_.size()) {
      used_.insert(++i);
      found.push_back(words_[i]);
    }
  }
  return found;
}

std::string ToolLine::value(std::string_view names) {
  const std::vector<std::string> found = values(names);
  return found.empty() ? "" : found.back();
}

void ToolLine::carry_over(std::string_view names, const char* option, CommandWords& command) {
  for (const std::string& each : values(names)) command.insert(command.end(), {option, each});
}

std::vector<std::string> ToolLine::unused_options() const {
  std::vector<std::string> unused;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (used_.contains(i) || !words_[i].starts_with('-')) continue;
    const std::string name = in_quotes(words_[i].substr(0, words_[i].find('=')));
    if (std::ranges::count(unused, name) == 0) unused.push_back(name);
  }
  return unused;
}

}  // namespace brokerlab::lab
