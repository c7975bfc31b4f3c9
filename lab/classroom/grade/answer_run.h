// Plays a student's lines under the rules of the challenge and the limits of the grader.
#pragma once
#include <optional>
#include <vector>

#include "lab/classroom/answers/shell_reader.h"
#include "lab/classroom/grade/job.h"
#include "lab/script/player.h"

namespace brokerlab::lab {

// Shows nothing, and interrupts whatever is still running at its deadline.
class DeadlineView : public SilentView {
 public:
  using SilentView::SilentView;

  void keep_time_by(const Context& context) { context_ = &context; }
  void allow(Duration span) { deadline_ = context_->client_time() + span; }
  [[nodiscard]] Duration left() const { return deadline_ - context_->client_time(); }
  void progress(std::string_view /*message*/) override {}
  [[nodiscard]] bool interrupted() const override {
    return left() <= Duration::zero() || console_.interrupted();
  }

 private:
  const Context* context_ = nullptr;
  Duration deadline_{};
};

// It has a player of its own, so it can neither read nor change the exercise's variables.
class AnswerRun {
 public:
  // The console of `context` is `deadline`.
  AnswerRun(Context& context, DeadlineView& deadline, Attempt& attempt, const Job& job);

  // Returns nothing if the answer ran to its end.
  [[nodiscard]] std::optional<Grade> run(const std::vector<AnswerLine>& lines);

  std::vector<PlayedLine> played;
  std::string first_error;         // The first one after which the answer went on, with its line.
  bool has_paused = false;         // The grader has paused between two commands.
  bool has_skipped_pause = false;  // The answer's own timing has replaced a pause.

 private:
  // Adds what the commands print to the last of the played lines.
  class OutputView : public SilentView {
   public:
    OutputView(Console& console, std::vector<PlayedLine>& played)
        : SilentView(console), played_(played) {}
    void show(const Cue& cue) override;
    void note(std::string_view message) override;

   private:
    std::vector<PlayedLine>& played_;
  };

  void check(const AnswerLine& line);
  void play(const AnswerLine& line);
  void play_step(Step step, const AnswerLine& line);
  void pause_before(const Step& step);
  void pause();

  Context& context_;
  DeadlineView& deadline_;
  Attempt& attempt_;
  const Job& job_;
  OutputView view_;
  Player player_;
  ScriptChecker checker_;
  Duration pause_time_left_;
  bool has_acted_ = false;
  bool is_pause_due_ = true;  // A person reads the task before the first command, too.
  bool is_timed_ = false;     // The answer has said how long to wait since its last action.
};

}  // namespace brokerlab::lab
