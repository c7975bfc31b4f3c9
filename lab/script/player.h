// Plays a checked script, line by line, and shows it in a view.
#pragma once
#include <random>

#include "lab/actions/recipes/recipes.h"
#include "lab/cluster/context.h"
#include "lab/script/outcome.h"
#include "lab/script/recap.h"
#include "lab/script/script.h"
#include "lab/script/view.h"

namespace brokerlab::lab {

// Gives a command of a script or of the shell the seed, timing, mode and ports of the whole run.
void copy_run_settings(const Context& outer, Context& inner);

class Player : private Console {
 public:
  // It plays in the lab of `outer`, with its seed and timing. No `let` changes what is `pinned`.
  Player(const Context& outer, ScriptView& view, Variables pinned = {});

  // Call it before a script's first line. Throws BadUsage if the script has no meaning in the mode.
  void begin(const Script& script);
  // Sets the variable `mode` to the mode of the lab, which a command may have replaced.
  void note_mode_of_lab();

  // A step has two halves, and the view may want a prompt between them. Both throw what the step
  // threw.
  [[nodiscard]] std::optional<Prompt> announce(const Step& step, int line);
  void carry_out(const Step& step, const std::string& prediction = "");
  void play(const Step& step, int line);  // Runs both halves, with no prompt.

  // A prompt, if the view sets the pace and has something new to read, or if its screen is full.
  [[nodiscard]] std::optional<Prompt> pause();
  // The same before a heading. A lesson also stops there for a reader who only makes predictions,
  // so that its text does not leave the screen unread.
  [[nodiscard]] std::optional<Prompt> pause_before_heading();
  [[nodiscard]] std::vector<Cue> recap() const;  // It ends with the score, if there is one.
  [[nodiscard]] const std::vector<AnsweredQuestion>& answers() const { return answers_; }
  // True if the user has made a prediction that is not marked yet.
  [[nodiscard]] bool owes_an_answer() const;
  // The `expect` that they waited for has failed, and a later moment would give another answer.
  void drop_questions();
  void show(const Cue& cue);

  void observe_checks() { observes_ = true; }  // Show the cluster after each `expect` and `fails`.
  // A lesson is then shown as any other script is. Call it before `begin`.
  void show_checks() { shows_checks_ = true; }
  void write_recipes() { recipes_.emplace(); }  // Collects the Kafka commands for the recap.
  void set_view(ScriptView& view) { view_ = &view; }
  [[nodiscard]] Variables& variables() { return variables_; }
  [[nodiscard]] Context& context() { return context_; }  // The context that its commands get.

 private:
  struct OpenQuestion {
    Step step;
    int line = 0;
    std::string prediction;
    AnswerForm form;
  };

  [[nodiscard]] std::optional<Prompt> announce_step(const Step& step);
  [[nodiscard]] std::optional<Prompt> pause_if_screen_is_full() const;

  void show(Cue::Kind kind, const std::string& text, const std::string& field, const Json& value,
            std::string detail = "");
  void let(const Step& step);

  // See plain_telling.h.
  [[nodiscard]] bool tells_plainly() const { return is_lesson_ && !shows_checks_; }
  [[nodiscard]] std::string shown_text(const Step& command);
  [[nodiscard]] std::optional<Prompt> announce_hidden_test(const Step& test);
  void run_hidden_test(const Step& test);

  [[nodiscard]] std::optional<Prompt> ask(const Step& step);
  void mark(const OpenQuestion& question);
  bool attempt(const Step& step);  // Returns false if the step was refused and is allowed to be.
  void run(const Step& step);
  void run_expecting_refusal(const Step& step);
  [[nodiscard]] TimeUnits units();
  [[nodiscard]] Duration span_of(const Step& wait);
  void wait(Duration span);

  // These functions make the player the console of its commands.
  void emit(const Output& item) override;
  void note(std::string_view message) override { view_->note(message); }
  void progress(std::string_view message) override;
  [[nodiscard]] std::string styled(Style style, std::string_view text) const override {
    return view_->styled(style, text);
  }
  [[nodiscard]] bool interrupted() const override { return view_->interrupted(); }

  ScriptView* view_;
  Context context_;
  Variables pinned_;
  Variables variables_;
  std::mt19937_64 random_;
  std::vector<SourceLine> lines_;  // The script's lines. The shell has none.
  AnswerForm last_form_;           // Of the question that was announced last.
  std::vector<OpenQuestion> questions_;
  std::vector<AnsweredQuestion> answers_;
  std::int64_t predictions_asked_for_ = 0;  // A question that is played unseen does not count.
  Recap recap_;
  std::optional<Recipes> recipes_;
  int line_ = 0;
  bool has_own_mode_variable_ = false;  // True after a `let mode`.
  bool observes_ = false;
  bool is_lesson_ = false;
  bool shows_checks_ = false;
  bool wait_is_announced_ = false;  // Since then, only the outcomes of hidden tests were shown.
  std::string hidden_fact_;         // The fact of the hidden test that is running, if any.
  bool any_unread_ = false;
  bool as_json_ = false;  // The line has --json.
};

}  // namespace brokerlab::lab
