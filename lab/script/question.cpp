#include "lab/script/question.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/explain/facts/comparison.h"
#include "lab/explain/facts/query.h"
#include "lab/script/fact_sentence.h"

namespace brokerlab::lab {
namespace {

bool wants_yes_or_no(const Step& question) {
  return question.invocation.command->words == "expect";
}

bool says_true_or_false(const Step& question) {
  return lower_case(question.text).find("true or false") != std::string::npos;
}

// As `get` would print it: "Brokers 2 and 3." becomes "2,3".
std::string as_value(const std::string& prediction) {
  std::string text = lower_case(prediction);
  if (text.ends_with('.')) text.pop_back();
  std::ranges::replace(text, ',', ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    if (word.empty() || word == "broker" || word == "brokers" || word == "controller" ||
        word == "and")
      continue;
    words.emplace_back(word);
  }
  text = join(words, ",");
  if (text == "y" || text == "t" || text == "true") return "yes";
  if (text == "n" || text == "f" || text == "false") return "no";
  return text == "nobody" || text == "empty" || text == "no,one" || text == "-1" ? "none" : text;
}

bool matches(const Answer& answer, const std::string& prediction) {
  const std::string value = as_value(prediction);
  if (as_value(answer_text(answer)) == value) return true;
  if (answer.kind == Answer::Kind::kNumber && value == "none") return answer.number == 0;
  try {
    return holds(answer, parse_operator("=="), value);
  } catch (const BadUsage&) {
    return false;  // The prediction is a word, but the answer is a number.
  }
}

bool claim_holds(Context& context, const Invocation& expect) {
  try {
    (void)expect.command->run(context, expect.arguments);
    return true;
  } catch (const Refused&) {
    return false;
  }
}

}  // namespace

std::string answer_form(const Step& question, ClusterMode mode) {
  if (question.invocation.command == nullptr) return "";
  if (!wants_yes_or_no(question)) {
    return form_of_value(parse_query(question.invocation.arguments.text("FACT")), mode);
  }
  return says_true_or_false(question) ? "true or false" : "yes or no";
}

MarkedAnswer mark_question(Context& context, const Step& question, const std::string& prediction) {
  const std::string& fact = question.invocation.arguments.text("FACT");
  Answer answer = answer_query(context, context.snapshot(), parse_query(fact));
  std::string text = fact_sentence(fact, answer, context.settings().mode);
  if (wants_yes_or_no(question)) {
    const bool yes = claim_holds(context, question.invocation);
    answer = Answer::of(says_true_or_false(question) ? fmt::format("{}", yes) : yes ? "yes" : "no");
    text = capitalized(answer.text) + ". " + text;
  }
  if (prediction.empty()) return {answer_text(answer), std::nullopt, text};
  const bool right = matches(answer, prediction);
  text += right ? " You were right." : fmt::format(" You said {}.", in_quotes(prediction));
  return {answer_text(answer), right, text};
}

}  // namespace brokerlab::lab
