#include "lab/ui/page/lesson_play.h"

#include <utility>

#include "lab/cluster/timeline.h"
#include "lab/course/progress.h"
#include "lab/course/wrong_predictions.h"
#include "lab/script/modes.h"
#include "lab/ui/page/held_back.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kLessonCuesMax = 200;
// In the order of Cue::Kind.
constexpr const char* kCueNames[] = {
    "title", "section", "say",     "question", "answer",  "right",  "wrong", "command",
    "wait",  "result",  "refusal", "outcome",  "section", "advice", "kafka", "score"};
constexpr const char* kPromptNames[] = {"go", "prediction", "choice"};  // As in Prompt::Kind.

// The answers that the page can offer as buttons.
std::vector<std::string> answer_options(const AnswerForm& form) {
  if (form.kind == AnswerForm::Kind::kYesOrNo) return {"yes", "no"};
  if (form.kind == AnswerForm::Kind::kTrueOrFalse) return {"true", "false"};
  std::vector<std::string> letters;
  while (letters.size() < form.choices.size()) letters.push_back(choice_letter(letters.size()));
  return letters;
}

Json sections_json(const Script& script) {
  std::vector<Json> sections;
  try {
    for (const Section& section : sections_of(script))
      sections.push_back(Json::object({{"name", section.name}, {"line", section.line}}));
  } catch (const BadUsage&) {
    // A name has a variable, which has no value yet. The present section can still be repeated.
  }
  return sections;
}

}  // namespace

LessonPlay::LessonPlay(const Context& lab, const Plan& plan, LessonListener listener)
    : plan_(plan),
      listener_(std::move(listener)),
      player_(lab, *this),
      playback_(player_, *this, plan.script, plan.first_line),
      sections_(sections_json(plan.script)),
      section_line_(plan.first_line) {
  playback_.ask_after_any_failure(listener_.is_closed);
}

void LessonPlay::begin() { play_on({}, false); }

void LessonPlay::reply(const std::string& answer, bool counts) {
  (void)show_held_question();
  if (!prompt_) return;
  const bool retries = answer == "retry";
  has_strayed_ = has_strayed_ || (prompt_->kind == Prompt::Kind::kChoice && !retries);
  play_on({answer, retries ? PromptReply::Choice::kRetry : PromptReply::Choice::kGoOn}, counts);
}

bool LessonPlay::show_held_question() {
  const std::optional<Cue> question = std::exchange(held_question_, std::nullopt);
  if (!question) return false;
  prompt_.reset();
  show(*question);
  wait_for(held_prompt_);
  return true;
}

void LessonPlay::play_on(const PromptReply& reply, bool counts) {
  prompt_.reset();
  open_question_.reset();
  post();
  std::optional<Prompt> prompt = playback_.resume(reply);
  // The player has shown only the title, which the page has anyway.
  if (prompt && prompt->kind == Prompt::Kind::kGoAhead && cues_.empty())
    prompt = playback_.resume();
  if (listener_.is_closed()) return;
  if (!prompt && !std::exchange(is_in_ending_, true)) {
    if (counts) note_result();
    playback_.add_ending(player_.recap());
    prompt = playback_.resume();
  }
  has_unread_answer_ = false;
  activity_.clear();
  is_over_ = !prompt;
  if (is_over_) return post();
  if (held_question_) held_prompt_ = std::exchange(*prompt, {});
  wait_for(*prompt);
}

void LessonPlay::note_result() {
  if (plan_.kind != Plan::Kind::kCourseItem) return;
  // In front of a room, a prediction is not the user's own. After a what-if it has other answers.
  if (!listener_.has_room && !has_strayed_) {
    const ClusterMode mode = starting_mode(plan_.script, {}, {.chosen = plan_.mode});
    note_predictions(*this, plan_.script, mode, player_.answers());
  }
  note_progress(*this, plan_.script.name, CourseStage::kDone);
}

void LessonPlay::wait_for(const Prompt& prompt) {
  if (prompt.kind == Prompt::Kind::kChoice) {
    const bool was_cut_short = prompt.failure == Interrupted().what();
    show({.kind = Cue::Kind::kRefusal,
          .text = was_cut_short ? "This step was stopped before its end."
                                : "FAILED: " + without_history(prompt.failure)});
  }
  prompt_ = prompt;
  ++prompts_;
  held_back_ = held_back(plan_.script, playback_.lines_played());
  post();
}

void LessonPlay::show(const Cue& cue) {
  if (cue.kind == Cue::Kind::kTitle || cue.text.empty()) return;
  if (cue.form.kind != AnswerForm::Kind::kDiscussion) {
    if (has_unread_answer_) {
      held_question_ = cue;
      return;
    }
    open_question_ = cue;
  }
  if (cue.truth.asked_at != 0) has_unread_answer_ = listener_.has_room;
  if (cue.kind == Cue::Kind::kSection) section_line_ = cue.line;
  if (cue.kind == Cue::Kind::kSection || cue.kind == Cue::Kind::kRecapHeading) cues_.clear();
  if (cues_.size() == kLessonCuesMax) cues_.erase(cues_.begin());
  cues_.push_back(Json::object({{"kind", kCueNames[raw(cue.kind)]},
                                {"text", cue.text},
                                {"detail", cue.detail},
                                {"choices", cue.form.choices},
                                {"options", answer_options(cue.form)},
                                {"line", cue.line},
                                {"asked_at", cue.truth.asked_at}}));
  held_back_ = held_back(plan_.script, playback_.lines_played());
  post(cue);
}

void LessonPlay::note(std::string_view message) {
  show({.kind = Cue::Kind::kResult, .text = std::string(message)});
}

void LessonPlay::progress(std::string_view message) {
  if (std::exchange(activity_, message) != message) post();
}

void LessonPlay::post(std::optional<Cue> cue) {
  const char* const waiting_for = prompt_    ? kPromptNames[raw(prompt_->kind)]
                                  : is_over_ ? "close"
                                             : "";
  const Json cue_json = cue ? cues_.back() : Json();
  listener_.post({.state = Json::object({{"title", plan_.title},
                                         {"cues", cues_},
                                         {"activity", activity_},
                                         {"prompt", prompts_},
                                         {"waiting_for", waiting_for},
                                         {"sections", sections_},
                                         {"section", section_line_},
                                         {"strayed", has_strayed_},
                                         {"held_back", held_back_}}),
                  .cue = std::move(cue),
                  .cue_json = cue_json,
                  .prompt = prompt_ ? prompts_ : 0,
                  .form = prompt_ ? prompt_->form : AnswerForm()});
}

}  // namespace brokerlab::lab
