#include "lab/ui/terminal/choose_view.h"

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/script/transcript.h"
#include "lab/ui/terminal/keyboard.h"
#include "lab/ui/terminal/presenter.h"

namespace brokerlab::lab {
namespace {

// A transcript that reads predictions from standard input, and with `paced` a line for each step.
class PromptingTranscript : public Transcript {
 public:
  PromptingTranscript(Console& console, bool paced) : Transcript(console), paced_(paced) {}

  [[nodiscard]] bool sets_the_pace() const override { return paced_; }
  [[nodiscard]] bool predicts() const override { return true; }

  [[nodiscard]] PromptReply await_reply(const Prompt& prompt) override {
    if (prompt.kind == Prompt::Kind::kChoice) return {};
    if (prompt.kind == Prompt::Kind::kPrediction)
      return {.prediction = read_prediction(prompt.form)};
    if (user_is_at_terminal()) note("(Enter goes on.)");
    (void)read_plain_line(*this);
    return {};
  }

 private:
  // A program that feeds standard input gives one line for each prompt, so it is not asked again.
  std::string read_prediction(const AnswerForm& form) {
    while (true) {
      note("Type your prediction (" + form.hint + "), or just Enter:");
      std::string typed = read_plain_line(*this).value_or("");
      if (trim(typed).empty() || understand(form, typed) || !user_is_at_terminal()) return typed;
      note(in_quotes(typed) + " was not understood.");
    }
  }

  bool paced_;
};

}  // namespace

std::unique_ptr<ScriptView> choose_view(Context& context, const ViewOptions& options) {
  const bool attended = user_is_at_terminal() && !options.json;
  if (options.present && attended && terminal_can_draw())
    return std::make_unique<Presenter>(context, options);
  if (options.present || attended)
    return std::make_unique<PromptingTranscript>(context.console, options.present);
  return std::make_unique<Transcript>(context.console);
}

}  // namespace brokerlab::lab
