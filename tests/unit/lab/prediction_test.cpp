// Predictions as people type them, and the form of a multiple choice.
#include "lab/script/prediction.h"

#include "lab/script/script.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {

TEST_CASE("A prediction is understood as people type it, and is never guessed", "[lab][ask]") {
  using enum AnswerForm::Kind;
  struct Case {
    AnswerForm::Kind kind;
    std::string meaning;  // Empty if it is not understood.
    std::vector<std::string> spellings;
  };
  const std::vector<Case> cases = {
      {kNode, "2", {"2", " Two. ", "Broker 2", "broker2", "#2", "b2", "I think broker two", "02"}},
      {kNode, "none", {"none", "Nobody!", "no one", "no-one", "no leader", "-1"}},
      {kNode, "0", {"0", "zero"}},
      {kNode, "", {"", "?", "broker", "not 2", "2 or 3", "2,3", "-2", "2.5", "<2", "banana"}},
      {kNodeSet, "1,3", {"1,3", "3, 1", "brokers one and three", "[3,1]", "1 & 3"}},
      {kNodeSet, "", {"1,1", "all but 2"}},
      {kNodeList, "3,1", {"3,1", "three one"}},
      {kNumber, "0", {"0", "none", "zero", "no records", "nothing", "None of them"}},
      {kNumber, "21", {"21", "twenty-one", "Twenty one records"}},
      {kNumber, "", {"1 2", "more than 2", "2+", "twenty twelve", "99999999999999999999"}},
      {kYesOrNo, "yes", {"Y", "yes!", "true", "Yes, it will."}},
      {kYesOrNo, "no", {"n", "No, it will not", "False"}},
      {kYesOrNo, "", {"yes no", "1", "maybe"}},
      {kTrueOrFalse, "false", {"f", "no", "not"}},
      {kChoice, "a", {"a", "A)", "(a)", "broker 3", "3", "three"}},
      {kChoice, "c", {"c.", "the whole isr"}},
      {kChoice, "", {"1", "d", "a b", "whole"}},
      {kText, "compact,delete", {" Compact,Delete "}},
      {kText, "2", {"two"}},
  };
  for (const auto& [kind, meaning, spellings] : cases) {
    const AnswerForm form{.kind = kind, .choices = {"Broker 3", "Nobody", "The whole ISR."}};
    for (const std::string& typed : spellings) {
      CAPTURE(typed);
      CHECK(understand(form, typed).value_or("") == meaning);
    }
  }
}

TEST_CASE("A mistake in a multiple choice is named", "[lab][ask]") {
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"--right a", "needs one --right"},
      {"--wrong a --wrong b", "needs one --right"},
      {"--right a --right b", "needs one --right"},
      {"--right a --wrong b --wrong c --wrong d --wrong e --wrong f --wrong g", "from 1 to 5"},
      {"--right a --wrong a", "Two choices are both 'a'"},
      {"--right --wrong a", "--right must be followed by some text"},
      {"--right the leader --wrong b", "'leader' is not --right"},
      {"--right a --wrong b --after-expect", "marked after the next `expect`"},
  }));
  const Script script{"s.lab", source_lines("ask \"Which?\" " + options)};
  const std::string said = complaint([&] { check_script(script, true); });
  CAPTURE(said);
  CHECK(mentions(said, message));
}

}  // namespace brokerlab::lab
