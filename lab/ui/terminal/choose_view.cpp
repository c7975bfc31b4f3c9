#include "lab/ui/terminal/choose_view.h"

#include <functional>
#include <optional>
#include <utility>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/script/transcript.h"
#include "lab/ui/terminal/keyboard.h"
#include "lab/ui/terminal/pager.h"
#include "lab/ui/terminal/presenter.h"

namespace brokerlab::lab {
namespace {

// A transcript that reads predictions from standard input, and with `paced` a line for each step.
class PromptingTranscript : public Transcript {
 public:
  PromptingTranscript(Console& terminal, std::unique_ptr<Pager> pager, bool paced)
      : Transcript(*pager), terminal_(terminal), pager_(std::move(pager)), paced_(paced) {}

  [[nodiscard]] bool sets_the_pace() const override { return paced_; }
  [[nodiscard]] bool predicts() const override { return true; }
  [[nodiscard]] bool holds_text_back() const override { return pager_->holds_text_back(); }

  void show(const Cue& cue) override {
    if (cue.kind == Cue::Kind::kKafkaCommand && pager_->is_on() && !wants_kafka_commands()) return;
    Transcript::show(cue);
  }

  [[nodiscard]] PromptReply await_reply(const Prompt& prompt) override {
    if (prompt.kind == Prompt::Kind::kChoice) return {};
    show_held_text();
    if (prompt.kind == Prompt::Kind::kPrediction)
      return {.prediction = read_prediction(prompt.form)};
    const bool all_is_read = pager_->is_on() && pager_->page_is_empty();
    if (!prompt.only_shows_more && !all_is_read) await_enter();
    return {};
  }

 private:
  std::string read_reply(const std::string& request) {
    if (!request.empty()) terminal_.note(request);
    std::string typed = read_plain_line(*this).value_or("");
    pager_->turn_page();
    return typed;
  }

  void await_enter() { (void)read_reply(user_is_at_terminal() ? "(Enter goes on.)" : ""); }

  void show_held_text() {
    while (pager_->holds_text_back()) await_enter();
  }

  // A program that feeds standard input gives one line for each prompt, so it is not asked again.
  std::string read_prediction(const AnswerForm& form) {
    while (true) {
      std::string typed = read_reply("Type your prediction (" + form.hint + "), or just Enter:");
      if (trim(typed).empty() || understand(form, typed) || !user_is_at_terminal()) return typed;
      terminal_.note(why_not_understood(form, typed));
    }
  }

  // They fill several screens. The script has ended, so the clock may run during this question.
  bool wants_kafka_commands() {
    if (!wants_kafka_commands_) {
      pager_->emit({"These are shell commands for a real cluster. The course does not need them."});
      show_held_text();
      const std::string typed = read_reply("(Enter goes on without them. To see them, type yes.)");
      wants_kafka_commands_ = understand({.kind = AnswerForm::Kind::kYesOrNo}, typed) == "yes";
    }
    return *wants_kafka_commands_;
  }

  Console& terminal_;  // A prompt goes there, so that it is never held back.
  std::unique_ptr<Pager> pager_;
  bool paced_;
  std::optional<bool> wants_kafka_commands_;
};

}  // namespace

std::unique_ptr<ScriptView> choose_view(Context& context, const ViewOptions& options) {
  const bool attended = user_is_at_terminal() && !options.json;
  if (options.present && attended && terminal_can_draw())
    return std::make_unique<Presenter>(context, options);
  if (!options.present && !attended) return std::make_unique<Transcript>(context.console);
  // Any other script is a test, which must not stop only because the screen is full.
  std::function<ScreenSize()> size;
  if (attended && heading_of(options.script)) size = Screen::size;
  return std::make_unique<PromptingTranscript>(
      context.console, std::make_unique<Pager>(context.console, size), options.present);
}

}  // namespace brokerlab::lab
