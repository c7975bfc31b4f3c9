// One run of a script from start to end, with the result of each check. It returns at each prompt
// and never waits for the user, so one thread can both play a lesson and serve a page.
#pragma once
#include <fmt/core.h>
#include <deque>
#include <exception>
#include <functional>
#include <optional>
#include <set>

#include "lab/script/clock_hold.h"
#include "lab/script/outcome.h"
#include "lab/script/player.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

// Shows nothing but how far it has come.
class CatchUpView : public SilentView {
 public:
  CatchUpView(Console& console, int last_line) : SilentView(console), last_line_(last_line) {}

  void set_last_line(int line) { last_line_ = line; }
  void show(const Cue& cue) override {
    if (cue.kind != Cue::Kind::kCommand) return;
    place_ = fmt::format("Catching up, line {} of {}: {}", cue.line, last_line_, cue.text);
    progress("");
  }
  void progress(std::string_view /*message*/) override { console_.progress(place_); }

 private:
  int last_line_;
  std::string place_ = "Catching up";
};

class Playback {
 public:
  // The lines before `first_line` are played quickly and are not shown. They bring the lab to the
  // state that the rest expects. Throws BadUsage if the script has no meaning in the player's mode.
  Playback(Player& player, ScriptView& view, const Script& script, int first_line = 0);

  // Shows only these lines, and what follows them until each prediction is marked. The lines before
  // and between them are played quickly, and the rest are not played.
  void show_only(std::set<int> lines);

  // From now on any error of a line gives a prompt, and so does an interruption, which then only
  // skips that line. That ends once the script `is_closed`.
  void ask_after_any_failure(std::function<bool()> is_closed) { is_closed_ = std::move(is_closed); }

  // Plays on, with the reply to the last prompt. It returns the next prompt, or nothing at the end.
  // A line that fails ends the script, unless the view wants to go on.
  [[nodiscard]] std::optional<Prompt> resume(const PromptReply& reply = {});
  // After the last line: from here `resume` shows these cues, such as the recap, and then pauses.
  // It throws Interrupted if the user quits there.
  void add_ending(const std::vector<Cue>& cues);

  [[nodiscard]] std::size_t lines_played() const { return next_; }
  [[nodiscard]] const ScriptOutcome& outcome() const { return outcome_; }
  // The exception of the first line that failed, with FILE:LINE.
  [[nodiscard]] const std::exception_ptr& error() const { return error_; }

 private:
  [[nodiscard]] bool has_lines_left() const;
  [[nodiscard]] bool is_hurried(const SourceLine& line) const;
  [[nodiscard]] std::optional<Prompt> play_line(const PromptReply& reply);
  [[nodiscard]] std::optional<Prompt> try_line(const SourceLine& line, const PromptReply& reply);
  void end_line(PromptReply::Choice choice);
  [[nodiscard]] std::optional<Prompt> play_ending(const PromptReply& reply);

  Player& player_;
  ScriptView& view_;
  const Script& script_;
  int first_line_;
  std::set<int> shown_lines_;  // It is empty if all are shown.
  CatchUpView catch_up_view_;
  bool was_hurried_ = false;
  std::function<bool()> is_closed_;
  // Whatever somebody does to the clock meanwhile, each line finds it as the script has left it.
  bool has_frozen_clock_;
  std::optional<ClockHold> hold_;  // It is set during a prompt.

  std::size_t next_ = 0;           // An index into the script's lines.
  std::optional<Step> announced_;  // That line's step, if the prompt is between its two halves.
  Check check_;                    // The result of that line.
  bool is_check_ = false;
  bool is_expect_ = false;
  std::exception_ptr line_error_;  // It is set if the prompt is about that line's failure.

  std::optional<std::deque<Cue>> ending_;
  ScriptOutcome outcome_;
  std::exception_ptr error_;
};

// Resumes the playback again and again, and waits for the view's reply to each prompt.
void play_to_end(Playback& playback, ScriptView& view);

}  // namespace brokerlab::lab
