#include "lab/ui/terminal/choose_view.h"

#include "lab/script/transcript.h"
#include "lab/ui/terminal/keyboard.h"
#include "lab/ui/terminal/presenter.h"

namespace brokerlab::lab {
namespace {

// A transcript that reads predictions from standard input, and with `paced` a line for each step.
class PromptingTranscript : public Transcript {
 public:
  PromptingTranscript(Console& console, bool paced) : Transcript(console), paced_(paced) {}

  void show(const Cue& cue) override {
    Transcript::show(cue);
    if (cue.kind == Cue::Kind::kQuestion) form_ = cue.detail;
  }

  [[nodiscard]] bool sets_the_pace() const override { return paced_; }
  [[nodiscard]] bool predicts() const override { return true; }

  [[nodiscard]] PromptReply await_reply(const Prompt& prompt) override {
    if (prompt.kind == Prompt::Kind::kChoice) return {};
    if (prompt.kind == Prompt::Kind::kPrediction) {
      note("Type your prediction (" + form_ + "), or just Enter:");
    } else if (user_is_at_terminal()) {
      note("(Enter goes on.)");
    }
    return {.prediction = read_plain_line(*this).value_or("")};
  }

 private:
  bool paced_;
  std::string form_;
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
