#include "lab/course/mystery.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/script/step.h"

namespace brokerlab::lab {
namespace {

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items;
  for (const std::string_view item : split(list, ',')) items.push_back(lower_case(trim(item)));
  return items;
}

}  // namespace

bool MysteryQuestion::is_right(const std::string& reply) const {
  if (const auto number = parse_integer(reply); number && parse_integer(value)) {
    return holds(Answer::of(*number), op, value);
  }
  const bool same = std::ranges::is_permutation(items_of(reply), items_of(value));
  return same ? op == Operator::kEqual : op == Operator::kUnequal;
}

std::string MysteryQuestion::form() const {
  return printable(key + "=" + (choices.empty() ? "..." : join(choices, "|")));
}

MysteryQuestion parse_mystery_question(const std::vector<std::string>& words) {
  const bool has_choices = words.size() == 5 && lower_case(words[3]) == "of";
  if ((words.size() != 3 && !has_choices) || !is_variable_name(words[0])) {
    throw BadUsage("Write `check answer KEY == VALUE`, and to offer a choice add `of A,B,C`.");
  }
  MysteryQuestion question{lower_case(words[0]), parse_operator(lower_case(words[1])), words[2]};
  if (question.op == Operator::kHas || question.op == Operator::kLacks) {
    throw BadUsage("An answer is compared with == != < <= > or >=.");
  }
  if (has_choices) question.choices = items_of(words[4]);
  const auto solves = [&](const std::string& choice) { return question.is_right(choice); };
  if (has_choices && question.value.find(kValueToCome) == std::string::npos &&
      std::ranges::none_of(question.choices, solves)) {
    throw BadUsage("None of the choices after `of` is right. Add " + in_quotes(question.value) +
                   ".");
  }
  return question;
}

std::optional<std::vector<std::string>> answer_words(const std::string& line,
                                                     const Variables& variables) {
  std::string_view rest = line;
  if (first_word(rest) == "course") rest = trim(rest.substr(first_word(rest).size()));
  if (first_word(rest) != "answer") return std::nullopt;
  return read_words(rest.substr(first_word(rest).size()), variables);
}

}  // namespace brokerlab::lab
