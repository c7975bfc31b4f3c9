#include "lab/course/review.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/counted.h"
#include "lab/cluster/files.h"
#include "lab/course/course.h"
#include "lab/course/run_lesson.h"
#include "lab/course/wrong_predictions.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {

Output review_predictions(Context& context, const Arguments& arguments) {
  std::vector<LessonToReview> due = lessons_to_review(context.console);
  if (arguments.has("WORD")) {
    const std::string wanted = absolute_path(load_item_or_file(arguments.text("WORD")).name);
    std::erase_if(due, [&](const auto& each) { return absolute_path(each.script.name) != wanted; });
  }
  if (const auto mode = chosen_mode(arguments))
    std::erase_if(due, [&](const auto& each) { return each.mode != mode; });
  if (due.empty()) {
    return {"There is no wrong prediction to ask again. To go on: ctl course next",
            Json::object({{"reviewed", 0}})};
  }
  for (const LessonToReview& lesson : due) {
    (void)run_lesson(context, arguments, lesson.script.name,
                     {"--review", "--mode", mode_name(lesson.mode)});
  }
  return {"", Json::object({{"reviewed", due.size()}})};
}

std::string review_offer(Console& console) {
  std::int64_t questions = 0;
  for (const LessonToReview& lesson : lessons_to_review(console))
    questions += std::ssize(lesson.question_lines);
  if (questions == 0) return "";
  return fmt::format("To try {} again: ctl course review", counted(questions, "wrong prediction"));
}

std::set<int> lines_to_review(Console& console, const Script& script, ClusterMode mode) {
  const std::set<int> questions = wrongly_predicted_lines(console, script, mode);
  if (questions.empty()) {
    throw Refused(fmt::format("You have no wrong prediction in {} in {} mode. Leave out --review.",
                              script.name, mode_name(mode)));
  }
  std::vector<std::set<int>> sections(1);
  for (const auto& [number, text] : script.lines) {
    if (first_word(text) == "section") sections.emplace_back();
    sections.back().insert(number);
  }
  std::set<int> lines;
  for (const std::set<int>& section : sections) {
    if (std::ranges::any_of(questions, [&](int line) { return section.contains(line); }))
      lines.insert(section.begin(), section.end());
  }
  return lines;
}

}  // namespace brokerlab::lab
