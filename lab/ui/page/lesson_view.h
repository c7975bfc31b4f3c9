// A lesson as the page shows it: the cues of its present section, and what it is waiting for.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "lab/script/script.h"
#include "lab/script/view.h"

namespace brokerlab::lab {

class LessonView : public ScriptView {
 public:
  // `post` gets the lesson's state after every change.
  LessonView(const Script& script, std::function<void(Json)> post, std::function<bool()> is_closed);

  // The page replies to a prompt by its number, so that a double click skips no step.
  void show_prompt(const Prompt& prompt, std::int64_t number);
  // `answer` is what the page sent: a prediction, "retry", or "" to go on.
  [[nodiscard]] PromptReply take_answer(const std::string& answer);
  void show_end();

  void show(const Cue& cue) override;
  [[nodiscard]] bool sets_the_pace() const override { return true; }
  [[nodiscard]] bool predicts() const override { return true; }
  void note(std::string_view message) override;
  void progress(std::string_view message) override;
  [[nodiscard]] std::string styled(Style /*style*/, std::string_view text) const override {
    return std::string(text);
  }
  [[nodiscard]] bool interrupted() const override { return is_closed_(); }

 private:
  void post(std::string_view waiting_for);

  std::string title_;
  std::function<void(Json)> post_;
  std::function<bool()> is_closed_;
  std::vector<Json> cues_;
  std::string activity_;
  std::int64_t prompt_ = 0;
};

}  // namespace brokerlab::lab
