// The questions that the user's last prediction got wrong. They outlast every lab.
#pragma once
#include <set>
#include <string>
#include <vector>

#include "lab/command/console.h"
#include "lab/script/outcome.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

// The questions of one lesson in one mode. The other mode may have other answers.
struct LessonToReview {
  Script script;
  ClusterMode mode = ClusterMode::kZooKeeper;
  std::set<int> question_lines;
};

// A problem with the file gives only a note, as with the progress.
// A question that its lesson no longer has is left out, and so is a lesson that is gone.
[[nodiscard]] std::vector<LessonToReview> lessons_to_review(Console& console);
[[nodiscard]] std::set<int> wrongly_predicted_lines(Console& console, const Script& script,
                                                    ClusterMode mode);
// Remembers each wrong prediction of a lesson, and forgets each that is now right. It returns
// whether this run left something to review.
bool note_predictions(Console& console, const Script& script, ClusterMode mode,
                      const std::vector<AnsweredQuestion>& answers);

}  // namespace brokerlab::lab
