// One parsed line of a script. Each line is read twice: once before anything starts, to check it,
// and again when its turn comes and its variables have their values.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/config/cluster_mode.h"
#include "lab/command/parser.h"
#include "lab/command/shown_command.h"
#include "lab/script/source.h"

namespace brokerlab::lab {

// What the line `lesson TITLE [OPTION...]` says.
struct Heading {
  std::string title;
  std::optional<int> order;  // Its place in the course: the lowest is taught first.
  std::string part;          // The part of the course that it belongs to, if any.
  // The modes in which it has a meaning, with the usual one first. It is empty if none is named.
  std::vector<ClusterMode> modes;
  std::string because;  // Why it has no meaning in the other mode.
  std::string instead;  // What to take in the other mode.
};

struct Step {
  enum class Kind {
    kLesson,      // `heading`
    kSection,     // `text` is its name.
    kSay,         // `text`
    kAsk,         // `text`, and `choices` or as `invocation` the `get` or `expect` that decides it.
    kWait,        // `text` is the duration.
    kLet,         // `name`, and in `choices` one value or those to pick from.
    kLetGet,      // `name` and `invocation`
    kCommand,     // `invocation`, and as `text` the command as it is shown.
    kFails,       // The same, and as `name` the error that it wants, if it names one.
    kTry,         // As kCommand, but a refusal does not end the script.
    kKafka,       // `text`: how the command before it is done on real Kafka.
    kProduction,  // `text`: advice for the lesson's end.
    kKraft,       // `text`: what KRaft changes, for the lesson's end.
    kNext,        // `text`: what to do afterwards. It is shown last.
    kSkipped,     // A `when` that does not hold.
  };
  Kind kind = Kind::kCommand;
  std::string text;
  std::string name;
  std::vector<std::string> choices;
  Invocation invocation;
  Heading heading;

  // For an `ask`:
  bool waits_for_expect = false;  // It is marked after the next `expect`.
  std::size_t right_choice = 0;
  std::string because;  // Why that choice is right.

  [[nodiscard]] bool runs_a_command() const {
    return kind == Kind::kCommand || kind == Kind::kFails || kind == Kind::kTry;
  }
  [[nodiscard]] bool runs(std::string_view words) const {
    return runs_a_command() && invocation.command->words == words;
  }
};

// A `when` gives the step that it guards, or kSkipped. Throws BadUsage.
[[nodiscard]] Step parse_step(const std::string& line, const Variables& variables);
// The same, but a guarded step is given whether or not its `when` holds.
[[nodiscard]] Step parse_guarded_step(const std::string& line, const Variables& variables);

// Parses a `lesson` line, or a `challenge` line, which has the same form.
[[nodiscard]] Heading parse_heading(std::string_view line);

// The words that begin a line and are no command: "say", "let" and so on.
[[nodiscard]] const std::vector<std::string>& script_words();
[[nodiscard]] std::string first_word(std::string_view line);  // In lower case.

}  // namespace brokerlab::lab
