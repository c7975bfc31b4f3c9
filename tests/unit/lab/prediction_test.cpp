// Predictions as people type them, and the form of a multiple choice.
#include "lab/script/prediction.h"

#include "lab/script/possible_answers.h"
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
      {kNumber, "6", {"all six", "All 6 of them"}},
      {kNumber, "", {"no", "I think no", "yes", "-5", "-1", "all", "all but one"}},
      {kNode, "", {"no", "all"}},
      {kYesOrNo, "yes", {"yes it can", "Yes, they do", "I think that's right"}},
      {kYesOrNo, "no", {"no it cant", "No, it can't", "no it won\u2019t", "I don't think so"}},
      {kYesOrNo, "", {"yes it cant", "not wrong", "I don't know", "not sure", "can"}},
      {kTrueOrFalse, "true", {"right", "Correct!", "it's true"}},
      {kTrueOrFalse, "false", {"wrong", "incorrect", "that is not true"}},
      {kChoice, "b", {"option b", "The answer is B", "b) Nobody"}},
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

TEST_CASE("The cluster decides which ids exist, and what all of them means", "[lab][ask]") {
  using enum AnswerForm::Kind;
  const auto meaning = [](AnswerForm::Kind kind, const std::string& fact, const std::string& typed,
                          const std::string& later_lines = "") {
    AnswerForm form{.kind = kind};
    add_possible_answers(form, fact, resting_cluster());
    allow_nodes_to_come(form, source_lines(later_lines), 0);
    return understand(form, typed).value_or(why_not_understood(form, typed));
  };
  for (const char* typed : {"all", "All three", "all of them", "every broker", "all 3 replicas"})
    CHECK(meaning(kNodeSet, "isr:t-0", typed) == "1,2,3");
  CHECK(meaning(kNodeSet, "live", "all") == "1,2,3");
  CHECK(meaning(kNodeSet, "isr:t-0", "both") == "'both' was not understood.");
  CHECK(meaning(kNodeSet, "isr:later-0", "all") == "'all' was not understood.");
  CHECK(meaning(kNumber, "readable:t", "all of them") == "10");
  CHECK(meaning(kNumber, "consumed:g", "everything") == "10");
  CHECK(meaning(kNumber, "epoch:t-0", "all") == "'all' was not understood.");
  CHECK(meaning(kNumber, "metric:MaxLag", "-1") == "-1");

  const std::string no_broker_4 = "'4' is not possible. The ids are 1, 2 and 3.";
  CHECK(meaning(kNode, "leader:t-0", "4") == no_broker_4);
  CHECK(meaning(kNode, "leader:t-0", "no leader") == "none");
  CHECK(meaning(kNode, "leader:t-0", "4", "start 2\nexpect live has 2\nstart 4") == no_broker_4);
  for (const char* later_lines : {"start 4", "let new = 4\nstart $new", "down --purge\nup"})
    CHECK(meaning(kNode, "leader:t-0", "4", later_lines) == "4");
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
