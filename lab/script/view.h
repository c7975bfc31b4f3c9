// Whoever watches a script: a terminal, a projector, a page or nobody. All that the player shows
// and asks goes through here, so it knows nothing of how it looks.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lab/command/console.h"
#include "lab/script/prediction.h"

namespace brokerlab::lab {

// The true answer to a question.
struct Truth {
  int asked_at = 0;   // The question's line.
  std::string value;  // "2", "yes", a choice's letter, or "unknown".
  // Marks any prediction, as it was typed. It is empty if the value is not known.
  std::function<bool(const std::string&)> is_right;
};

// One thing to show. Its text is safe for a terminal, and only a result's is laid out in lines.
struct Cue {
  enum class Kind {
    kTitle,
    kSection,
    kSay,
    kQuestion,
    kAnswer,   // The cluster's answer to a question that got no prediction.
    kRight,    // The same, after a right prediction.
    kWrong,    // The same, after a wrong prediction.
    kCommand,  // A command that is about to run.
    kWait,     // Time is about to pass.
    kResult,
    kRefusal,  // A refusal under `fails` or `try`.
    kOutcome,  // In a lesson, what an `expect` or `settle` saw. `detail` is that command.
    // The end of a lesson:
    kRecapHeading,
    kAdvice,
    kKafkaCommand,  // `text` is ctl's command, and `detail` is how it is done on Kafka.
    kScore,         // How many predictions were right.
  };
  Kind kind = Kind::kSay;
  int line = 0;
  std::string text;
  Json json;                 // An object: `line`, and a field that is named after the kind.
  std::string detail;        // For a question, the form of an answer. For an answer, the question.
  bool is_expected = false;  // For a refusal: `fails` has asked for it.

  AnswerForm form;  // For a question.
  Truth truth;      // For an answer.
};

// What a script has stopped for. The lab's clock is frozen until the reply.
struct Prompt {
  enum class Kind {
    kGoAhead,     // Before a command, a wait or a heading, and at the end.
    kPrediction,  // The last cue was a question.
    kChoice,      // The cluster has refused a line.
  };
  Kind kind = Kind::kGoAhead;
  std::string failure;  // For kChoice.
  AnswerForm form;      // For kPrediction.
  // For kGoAhead: the script has stopped only because the view holds text back.
  bool only_shows_more = false;
};

struct PromptReply {
  enum class Choice { kStop, kRetry, kGoOn };

  std::string prediction;  // Empty for none.
  Choice choice = Choice::kStop;
  bool quits = false;  // As with Ctrl-C.
};

// In addition to cues, a view gets a command's notes and progress, as a Console. `emit` is never
// called.
class ScriptView : public Console {
 public:
  virtual void show(const Cue& cue) = 0;

  // A script stops for a view that says yes to one of these: see Prompt.
  [[nodiscard]] virtual bool sets_the_pace() const { return false; }
  [[nodiscard]] virtual bool predicts() const { return false; }
  [[nodiscard]] virtual bool holds_text_back() const { return false; }  // Its screen is full.
  // Only for a program that can wait for its user: see `play_to_end`. It may throw Interrupted.
  [[nodiscard]] virtual PromptReply await_reply(const Prompt& /*prompt*/) { return {}; }

  void emit(const Output& /*item*/) final {}
};

// A view that shows nothing. It asks its console about Ctrl-C, and passes progress messages to it.
class SilentView : public ScriptView {
 public:
  explicit SilentView(Console& console) : console_(console) {}

  void show(const Cue& /*cue*/) override {}
  void note(std::string_view /*message*/) override {}
  void progress(std::string_view message) override { console_.progress(message); }
  [[nodiscard]] std::string styled(Style /*style*/, std::string_view text) const override {
    return std::string(text);
  }
  [[nodiscard]] bool interrupted() const override { return console_.interrupted(); }

 protected:
  Console& console_;
};

}  // namespace brokerlab::lab
