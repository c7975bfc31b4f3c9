// `ctl run --present`: the view in front of a projector. Each section is a page that fills as
// the teacher steps through it, with the cluster's live state alongside.
#pragma once
#include <chrono>
#include <optional>

#include "lab/ui/terminal/choose_view.h"
#include "lab/ui/terminal/keyboard.h"
#include "lab/ui/terminal/slide.h"

namespace brokerlab::lab {

class Presenter : public ScriptView {
 public:
  Presenter(Context& context, const ViewOptions& options);

  void show(const Cue& cue) override;
  [[nodiscard]] bool sets_the_pace() const override { return true; }

  [[nodiscard]] bool predicts() const override { return true; }
  [[nodiscard]] PromptReply await_reply(const Prompt& prompt) override;

  void note(std::string_view message) override;
  void progress(std::string_view message) override;
  [[nodiscard]] std::string styled(Style style, std::string_view text) const override {
    return outer_.console.styled(style, text);
  }
  [[nodiscard]] bool interrupted() const override { return quit_ || outer_.console.interrupted(); }

 private:
  struct Story {
    Lines lines;
    std::size_t first_unread = 0;
  };

  using Choice = PromptReply::Choice;

  void await_go_ahead();
  [[nodiscard]] std::string await_prediction(const AnswerForm& form);
  [[nodiscard]] Choice await_choice(const std::string& failure);

  [[nodiscard]] Story story(std::size_t width) const;
  [[nodiscard]] std::optional<StatusPanel> state(std::size_t width, std::size_t partitions);
  void draw(const std::string& footer);
  void draw_now_and_then();
  void begin_prompt();
  void end_prompt();
  // It handles the keys for scrolling itself. It returns kEnd if the presentation is to end.
  [[nodiscard]] Key next_key(const std::string& footer);
  [[nodiscard]] Key next_command_key(const std::string& footer);
  void visit_shell();

  Context& outer_;
  // A second context for reading the state, separate from the command that is running.
  Context looking_;
  std::optional<Screen> screen_;
  std::vector<Section> sections_;
  std::string title_;
  std::string place_;  // The section.
  std::string clock_;
  std::vector<Cue> page_;
  std::size_t read_ = 0;  // How many cues the page had at the last prompt.
  bool prompting_ = false;
  std::optional<std::size_t> top_;  // The first line of the story that shows, at a prompt.
  std::size_t top_max_ = 0;
  std::size_t story_rows_ = 1;
  std::string activity_;
  std::chrono::steady_clock::time_point drawn_at_;
  bool quit_ = false;
};

}  // namespace brokerlab::lab
