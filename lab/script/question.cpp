#include "lab/script/question.h"

#include <fmt/core.h>

#include <functional>
#include <utility>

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

bool matches(const AnswerForm& form, const Answer& answer, const std::string& prediction) {
  const std::optional<std::string> value = understand(form, prediction);
  if (!value || value == understand(form, answer_text(answer))) return value.has_value();
  if (form.kind != AnswerForm::Kind::kText) return false;
  // The form did not say what kind of value this fact has, but the answer does.
  if (answer.kind == Answer::Kind::kNumber && value == "none") return answer.number == 0;
  try {
    return holds(answer, parse_operator("=="), *value);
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

// A claim that compares two facts is told with both, since one of them alone proves nothing.
std::string evidence_for(Context& context, const Step& question, const Answer& answer) {
  const Arguments& arguments = question.invocation.arguments;
  const ClusterMode mode = context.settings().mode;
  std::string text = fact_sentence(arguments.text("FACT"), answer, mode);
  if (!wants_yes_or_no(question) || answer.kind == Answer::Kind::kText) return text;
  const std::string& other = arguments.text("VALUE");
  if (!names_a_fact(other)) return text;
  const Answer other_answer = answer_query(context, context.snapshot(), parse_query(other));
  return text + " " + fact_sentence(other, other_answer, mode);
}

// The true answer, and the sentences that tell it.
std::pair<Answer, std::string> true_answer(Context& context, const Step& question) {
  if (!question.choices.empty()) {
    const std::string letter = choice_letter(question.right_choice);
    std::string text =
        fmt::format("The answer is {}) {}", letter, question.choices[question.right_choice]);
    if (!text.ends_with('.')) text += '.';
    if (!question.because.empty()) text += " " + question.because;
    return {Answer::of(letter), printable(text)};
  }
  const std::string& fact = question.invocation.arguments.text("FACT");
  const Answer answer = answer_query(context, context.snapshot(), parse_query(fact));
  const std::string text = evidence_for(context, question, answer);
  if (!wants_yes_or_no(question) || answer.kind == Answer::Kind::kUnknown) return {answer, text};
  const bool yes = claim_holds(context, question.invocation);
  const std::string word = says_true_or_false(question) ? fmt::format("{}", yes)
                           : yes                        ? "yes"
                                                        : "no";
  return {Answer::of(word), capitalized(word) + ". " + text};
}

}  // namespace

AnswerForm answer_form(const Step& question, ClusterMode mode) {
  if (const std::size_t count = question.choices.size(); count > 0) {
    AnswerForm form{.kind = AnswerForm::Kind::kChoice};
    std::vector<std::string> letters;
    for (std::size_t i = 0; i < count; ++i) {
      letters.push_back(choice_letter(i));
      form.choices.push_back(printable(question.choices[i]));
    }
    form.hint = listed(letters, "or");
    return form;
  }
  if (question.invocation.command == nullptr) return {};
  if (!wants_yes_or_no(question)) {
    return form_of_value(parse_query(question.invocation.arguments.text("FACT")), mode);
  }
  if (says_true_or_false(question)) return {AnswerForm::Kind::kTrueOrFalse, "true or false"};
  return {AnswerForm::Kind::kYesOrNo, "yes or no"};
}

MarkedAnswer mark_question(Context& context, const Step& question, AnswerForm form,
                           const std::string& prediction) {
  const auto [answer, text] = true_answer(context, question);
  MarkedAnswer marked{.truth = {.value = answer_text(answer)}, .text = text};
  if (answer.kind == Answer::Kind::kUnknown) return marked;
  form.ids.clear();  // A node may have been added since the question.
  marked.truth.is_right = std::bind_front(matches, std::move(form), answer);
  if (prediction.empty()) return marked;
  marked.right = marked.truth.is_right(prediction);
  marked.text +=
      *marked.right ? " You were right." : fmt::format(" You said {}.", in_quotes(prediction));
  return marked;
}

}  // namespace brokerlab::lab
