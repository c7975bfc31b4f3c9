#include "lab/ui/page/lesson_view.h"

#include <utility>

#include "lab/cluster/timeline.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kLessonCuesMax = 200;

// In the order of Cue::Kind.
constexpr const char* kCueNames[] = {
    "title", "section", "say",     "question", "answer",  "right",  "wrong", "command",
    "wait",  "result",  "refusal", "outcome",  "section", "advice", "kafka", "score"};

}  // namespace

LessonView::LessonView(const Script& script, std::function<void(Json)> post,
                       std::function<bool()> is_closed)
    : title_(heading_of(script).value_or(Heading{}).title),
      post_(std::move(post)),
      is_closed_(std::move(is_closed)) {}

void LessonView::show_prompt(const Prompt& prompt, std::int64_t number) {
  constexpr const char* kPromptNames[] = {"go", "prediction",
                                          "choice"};  // In the order of Prompt::Kind.
  if (prompt.kind == Prompt::Kind::kChoice) note("FAILED: " + without_history(prompt.failure));
  prompt_ = number;
  activity_.clear();
  post(kPromptNames[raw(prompt.kind)]);
}

PromptReply LessonView::take_answer(const std::string& answer) {
  post("");
  return {answer, answer == "retry" ? PromptReply::Choice::kRetry : PromptReply::Choice::kGoOn};
}

void LessonView::show_end() { post("close"); }

void LessonView::show(const Cue& cue) {
  if (cue.kind == Cue::Kind::kTitle || cue.text.empty()) return;
  if (cue.kind == Cue::Kind::kSection || cue.kind == Cue::Kind::kRecapHeading) cues_.clear();
  if (cues_.size() == kLessonCuesMax) cues_.erase(cues_.begin());
  cues_.push_back(Json::object({{"kind", kCueNames[raw(cue.kind)]},
                                {"text", cue.text},
                                {"detail", cue.detail},
                                {"choices", cue.form.choices},
                                {"line", cue.line},
                                {"asked_at", cue.truth.asked_at}}));
  post("");
}

void LessonView::note(std::string_view message) {
  show({.kind = Cue::Kind::kResult, .text = std::string(message)});
}

void LessonView::progress(std::string_view message) {
  if (std::exchange(activity_, message) != message) post("");
}

void LessonView::post(std::string_view waiting_for) {
  post_(Json::object({{"title", title_},
                      {"cues", cues_},
                      {"activity", activity_},
                      {"prompt", prompt_},
                      {"waiting_for", waiting_for}}));
}

}  // namespace brokerlab::lab
