#include "lab/script/prediction.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using PredictionWords = std::vector<std::string>;

// In lower case, and without punctuation. "Broker2" is two words. "-1", "2.5" and "can't" are one.
PredictionWords prediction_words(std::string_view typed) {
  constexpr std::string_view kPhoneApostrophe = "\u2019";
  std::string text = " " + lower_case(typed) + " ";
  for (std::size_t at = 0; (at = text.find(kPhoneApostrophe, at)) != std::string::npos;)
    text.replace(at, kPhoneApostrophe.size(), "'");
  const auto is_digit = [&](std::size_t at) { return text[at] >= '0' && text[at] <= '9'; };
  const auto is_letter = [&](std::size_t at) { return text[at] >= 'a' && text[at] <= 'z'; };
  std::string spaced;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '\'' && is_letter(at - 1) && is_letter(at + 1)) continue;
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
      "offset",  "epoch", "duplicate",   "duplicates", "of",       "them",      "its",
      "answer"};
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
  if (says_none(words) && words[0] != "-1") return "0";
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

// "Yes, it can", "no, it won't" and "that is not true" are all understood.
std::optional<std::string> understand_yes_or_no(PredictionWords words, const char* yes,
                                                const char* no) {
  using Words = std::set<std::string>;
  static const Words echoes = {"can", "could", "would", "does", "do",   "did",   "has",  "have",
                               "are", "was",   "they",  "we",   "that", "thats", "this", "so"};
  static const Words negations = {"not",     "cant",   "cannot", "couldnt", "wont",
                                  "wouldnt", "doesnt", "dont",   "didnt",   "isnt",
                                  "arent",   "wasnt",  "hasnt",  "never"};
  static const Words agreeing = {"yes",  "y", "yeah",  "yep",    "sure",
                                 "true", "t", "right", "correct"};
  static const Words denying = {"no", "n", "nope", "false", "f", "wrong", "incorrect", "untrue"};
  static const Words fit_a_negation = {"no", "n", "nope", "true", "right", "correct"};
  const auto drop = [&](const Words& some) {
    return std::erase_if(words, [&](const std::string& word) { return some.contains(word); });
  };
  const auto are_all = [&](const Words& some) {
    return std::ranges::all_of(words, [&](const std::string& word) { return some.contains(word); });
  };
  drop(echoes);
  if (const std::size_t negated = drop(negations); negated > 0)
    return negated == 1 && are_all(fit_a_negation) ? std::optional<std::string>(no) : std::nullopt;
  if (words.empty()) return std::nullopt;
  if (are_all(agreeing)) return yes;
  if (are_all(denying)) return no;
  return std::nullopt;
}

// Replaces "all of them", "all three" or "both" by a count or by ids. Other words are not changed.
PredictionWords with_all_spelled_out(const AnswerForm& form, PredictionWords words) {
  static const std::set<std::string> totals = {"all", "every", "everything", "everyone", "both"};
  if (words.empty() || !totals.contains(words[0])) return words;
  PredictionWords count(words.begin() + 1, words.end());
  if (words[0] == "both" && count.empty()) count = {"2"};
  if (says_none(count)) return words;
  if (form.kind == AnswerForm::Kind::kNumber && !count.empty()) return count;
  if (!count.empty() && understand_number(count) != std::to_string(form.all.size())) return words;
  words.clear();
  for (const std::int64_t number : form.all) words.push_back(std::to_string(number));
  return words;
}

// A number or some nodes, of which the form allows only those that are possible.
std::optional<std::string> understand_amount(const AnswerForm& form, const PredictionWords& typed) {
  // "No records" is 0, but a bare "no" answers another kind of question.
  if (typed.back() == "no") return std::nullopt;
  const PredictionWords words = with_all_spelled_out(form, without_filler(typed));
  if (form.kind == AnswerForm::Kind::kNumber) {
    std::optional<std::string> number = understand_number(words);
    return number && number->starts_with('-') && !form.may_be_negative ? std::nullopt : number;
  }
  const auto is_absent = [&](const std::string& word) {
    return !form.ids.contains(number_of_word(word).value_or(-1));
  };
  if (!form.ids.empty() && !says_none(words) && std::ranges::any_of(words, is_absent))
    return std::nullopt;
  return understand_nodes(words, form.kind);
}

// By its letter or by its words. A number is never a position, since choices may be numbers.
std::optional<std::string> understand_choice(const std::vector<std::string>& choices,
                                             const PredictionWords& words) {
  static const std::set<std::string> leads = {"option", "choice", "answer", "letter", "the",  "is",
                                              "it",     "its",    "i",      "think",  "guess"};
  PredictionWords named = words;
  std::erase_if(named, [](const std::string& word) { return leads.contains(word); });
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (named == PredictionWords{choice_letter(i)} ||
        words == prediction_words(choice_letter(i) + " " + choices[i]))
      return choice_letter(i);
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
    case AnswerForm::Kind::kNode:
    case AnswerForm::Kind::kNodeSet:
    case AnswerForm::Kind::kNodeList:
      return understand_amount(form, all);
    case AnswerForm::Kind::kText:
      // The value may be anything. Here "no" is more likely the opposite of "yes" than "none".
      if (auto said = understand_yes_or_no(all, "yes", "no")) return said;
      return understand_nodes(words, AnswerForm::Kind::kNodeList).value_or(lower_case(trim(typed)));
  }
  return std::nullopt;
}

std::string why_not_understood(AnswerForm form, std::string_view typed) {
  std::vector<std::string> ids;
  ids.reserve(form.ids.size());
  for (const std::int64_t id : form.ids) ids.push_back(std::to_string(id));
  form.ids.clear();
  if (!understand(form, typed)) return in_quotes(typed) + " was not understood.";
  return fmt::format("{} is not possible. The ids are {}.", in_quotes(typed), listed(ids, "and"));
}

}  // namespace brokerlab::lab
