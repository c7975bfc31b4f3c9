// A lesson or a script as the page plays it: the cues of its present section, and what it is
// waiting for. It returns at each prompt.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lab/script/playback.h"
#include "lab/ui/page/scenario.h"

namespace brokerlab::lab {

struct LessonNews {
  Json state;
  std::optional<Cue> cue;  // The one that is new.
  Json cue_json;
  // The page replies to a prompt by its number, so that a double click skips no step. It is 0
  // while the lesson waits for no reply.
  std::int64_t prompt = 0;
  AnswerForm form;  // Of the prediction that it waits for.
};

struct LessonListener {
  std::function<void(const LessonNews&)> post;
  std::function<bool()> is_skipped;  // The line that is running must stop.
  std::function<bool()> is_closed;
  bool has_room = false;
};

class LessonPlay : private ScriptView {
 public:
  // Throws BadUsage if the lesson has no meaning in the mode. `plan` must outlast it.
  LessonPlay(const Context& lab, const Plan& plan, LessonListener listener);

  void begin();
  // `answer` is a prediction, "retry", or "" to go on. A reply that is only played again, after
  // going back or from a link, does not count as the user's progress.
  void reply(const std::string& answer, bool counts);
  // In front of a room, a question that follows an answer waits for a prompt of its own, so that
  // the room can look at the marked tally first. This returns false if no question waits.
  bool show_held_question();

  [[nodiscard]] const std::optional<Cue>& open_question() const { return open_question_; }

 private:
  void play_on(const PromptReply& reply, bool counts);
  void note_result();
  void wait_for(const Prompt& prompt);
  void post(std::optional<Cue> cue = std::nullopt);

  void show(const Cue& cue) override;
  [[nodiscard]] bool sets_the_pace() const override { return true; }
  [[nodiscard]] bool predicts() const override { return true; }
  void note(std::string_view message) override;
  void progress(std::string_view message) override;
  [[nodiscard]] std::string styled(Style /*style*/, std::string_view text) const override {
    return std::string(text);
  }
  [[nodiscard]] bool interrupted() const override {
    return listener_.is_skipped() || listener_.is_closed();
  }

  const Plan& plan_;
  LessonListener listener_;
  Player player_;
  Playback playback_;
  Json sections_;

  std::vector<Json> cues_;
  int section_line_;
  std::string activity_;
  std::vector<std::string> held_back_;
  std::optional<Prompt> prompt_;
  std::int64_t prompts_ = 0;
  std::optional<Cue> open_question_;
  bool has_strayed_ = false;  // A line has failed, and the teacher has gone on.
  bool is_in_ending_ = false;
  bool is_over_ = false;

  bool has_unread_answer_ = false;
  std::optional<Cue> held_question_;
  Prompt held_prompt_;
};

}  // namespace brokerlab::lab
