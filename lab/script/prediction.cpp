#include "lab/script/prediction.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using PredictionWords = std::vector<std::string>;

// In lower case, and without punctuation. "Broker2" is two words, and "-1" and "2.5" are one each.
PredictionWords prediction_words(std::string_view typed) {
  const std::string text = " " + lower_case(typed) + " ";
  const auto is_digit = [&](std::size_t at) { return text[at] >= '0' && text[at] <= '9'; };
  const auto is_letter = [&](std::size_t at) { return text[at] >= 'a' && text[at] <= 'z'; };
  std::string spaced;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const bool is_sign = text[at] == '-' && text[at - 1] == ' ' && is_digit(at + 1);
    const bool is_point = text[at] == '.' && is_digit(at - 1) && is_digit(at + 1);
    const bool separates =
        std::string_view(" \t,.;:!?'\"`()[]{}#&-").find(text[at]) != std::string_view::npos;
    if (is_digit(at) && is_letter(at - 1)) spaced += ' ';
    spaced += separates && !is_sign && !is_point ? ' ' : text[at];
  }
  PredictionWords words;
  for (const std::string_view word : split(spaced, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

// Only words that cannot change the meaning are listed. "not", "or" and "more" would change it.
PredictionWords without_filler(PredictionWords words) {
  static const std::set<std::string> filler = {
      "i",       "think", "guess",       "it",         "is",       "will",      "be",
      "the",     "and",   "only",        "just",       "still",    "exactly",   "id",
      "number",  "b",     "broker",      "brokers",    "node",     "nodes",     "controller",
      "leader",  "leads", "controllers", "replica",    "replicas", "isr",       "record",
      "records", "write", "writes",      "message",    "messages", "partition", "partitions",
      "offset",  "epoch", "duplicate",   "duplicates", "of",       "them"};
  std::erase_if(words, [](const std::string& word) { return filler.contains(word); });
  return words;
}

std::optional<std::int64_t> number_of_word(const std::string& word) {
  static const PredictionWords small = {"zero",    "one",     "two",       "three",    "four",
                                        "five",    "six",     "seven",     "eight",    "nine",
                                        "ten",     "eleven",  "twelve",    "thirteen", "fourteen",
                                        "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
  static const PredictionWords tens = {"twenty", "thirty",  "forty",  "fifty",
                                       "sixty",  "seventy", "eighty", "ninety"};
  if (const auto found = std::ranges::find(small, word); found != small.end())
    return found - small.begin();
  if (const auto found = std::ranges::find(tens, word); found != tens.end())
    return (found - tens.begin() + 2) * 10;
  return parse_integer(word);
}

// Kafka's tools print a missing leader as -1.
bool says_none(const PredictionWords& words) {
  static const std::set<std::string> phrases = {"none",    "no",    "nobody",  "no one", "noone",
                                                "nothing", "empty", "neither", "-1"};
  return phrases.contains(join(words, " "));
}

// "twenty one" is one number.
std::optional<std::string> understand_number(const PredictionWords& words) {
  if (says_none(words)) return "0";
  const auto first = words.empty() ? std::nullopt : number_of_word(words[0]);
  if (!first || words.size() > 2) return std::nullopt;
  if (words.size() == 1) return std::to_string(*first);
  const std::int64_t ones = number_of_word(words[1]).value_or(0);
  if (!words[0].ends_with("ty") || ones < 1 || ones > 9) return std::nullopt;
  return std::to_string(*first + ones);
}

std::optional<std::string> understand_nodes(const PredictionWords& words, AnswerForm::Kind kind) {
  if (says_none(words)) return "none";
  if (words.empty() || (kind == AnswerForm::Kind::kNode && words.size() > 1)) return std::nullopt;
  std::vector<std::int64_t> ids;
  for (const std::string& word : words) {
    const auto id = number_of_word(word);
    if (!id || *id < 0 || std::ranges::count(ids, *id) > 0) return std::nullopt;
    ids.push_back(*id);
  }
  if (kind == AnswerForm::Kind::kNodeSet) std::ranges::sort(ids);
  std::string text;
  for (const std::int64_t id : ids) text += (text.empty() ? "" : ",") + std::to_string(id);
  return text;
}

std::optional<std::string> understand_yes_or_no(const PredictionWords& words, const char* yes,
                                                const char* no) {
  static const std::set<std::string> agreeing = {"yes", "y", "yeah", "yep", "true", "t"};
  static const std::set<std::string> denying = {"no", "n", "nope", "false", "f", "no not", "not"};
  const std::string phrase = join(words, " ");
  if (agreeing.contains(phrase)) return yes;
  if (denying.contains(phrase)) return no;
  return std::nullopt;
}

// By its letter or by its words. A number is never a position, since choices may be numbers.
std::optional<std::string> understand_choice(const std::vector<std::string>& choices,
                                             const PredictionWords& words) {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (words == PredictionWords{choice_letter(i)}) return choice_letter(i);
  }
  const auto only_choice = [&](const auto& fits) -> std::optional<std::string> {
    if (std::ranges::count_if(choices, fits) != 1) return std::nullopt;
    return choice_letter(std::ranges::find_if(choices, fits) - choices.begin());
  };
  if (auto letter =
          only_choice([&](const auto& choice) { return prediction_words(choice) == words; }))
    return letter;
  const auto as_nodes = [](const PredictionWords& some) {
    return understand_nodes(without_filler(some), AnswerForm::Kind::kNodeList);
  };
  return only_choice([&](const auto& choice) {
    return as_nodes(words) && as_nodes(words) == as_nodes(prediction_words(choice));
  });
}

}  // namespace

std::string choice_letter(std::size_t index) { return {static_cast<char>('a' + index)}; }

std::optional<std::string> understand(const AnswerForm& form, std::string_view typed) {
  const PredictionWords all = prediction_words(typed);
  if (all.empty()) return std::nullopt;
  const PredictionWords words = without_filler(all);
  switch (form.kind) {
    case AnswerForm::Kind::kDiscussion:
      break;
    case AnswerForm::Kind::kYesOrNo:
      return understand_yes_or_no(words, "yes", "no");
    case AnswerForm::Kind::kTrueOrFalse:
      return understand_yes_or_no(words, "true", "false");
    case AnswerForm::Kind::kChoice:
      return understand_choice(form.choices, all);
    case AnswerForm::Kind::kNumber:
      return understand_number(words);
    case AnswerForm::Kind::kNode:
    case AnswerForm::Kind::kNodeSet:
    case AnswerForm::Kind::kNodeList:
      return understand_nodes(words, form.kind);
    case AnswerForm::Kind::kText:
      // The value may be anything. Here "no" is more likely the opposite of "yes" than "none".
      if (auto said = understand_yes_or_no(all, "yes", "no")) return said;
      return understand_nodes(words, AnswerForm::Kind::kNodeList).value_or(lower_case(trim(typed)));
  }
  return std::nullopt;
}

}  // namespace brokerlab::lab
