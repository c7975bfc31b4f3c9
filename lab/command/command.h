// A command, defined once as data. The command line, scripts and help all read this definition.
//
//   Command{.words = "topic delete",
//           .summary = "Delete a topic",
//           .example = "topic delete orders",
//           .parameters = {{"NAME", text_type("NAME"), "The topic", Count::kOne}},
//           .run = delete_topic}
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/command/console.h"
#include "lab/command/errors.h"
#include "lab/command/feature.h"

namespace brokerlab::lab {

class Context;
struct Recipe;

// What a parameter's value must look like. types.h has the common ones.
struct Type {
  std::string placeholder;  // For help, such as "DURATION". Empty for a flag, which has no value.
  // Throws BadUsage. It runs before any lab exists, so it can judge only the form.
  std::function<void(const std::string&)> check;
  bool fold_case = false;  // The value is put in lower case first.
};

enum class Count { kOptional, kOne, kAny, kAtLeastOne };

struct Parameter {
  std::string name;  // "--count" is an option. "TOPIC" is an argument, known by its position.
  Type type;
  std::string help;
  Count count = Count::kOptional;
  std::string fallback;          // Its value when it is left out, if not empty.
  std::optional<Feature> needs;  // What the back end must have if the parameter is typed.
};

// The values of one use of a command, by parameter name. Each has passed its type's check.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values, bool given);

  // True if it was typed. A default does not count.
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] const std::vector<std::string>& all(const std::string& name) const;
  // These two need a parameter that was typed or has a fallback.
  [[nodiscard]] const std::string& text(const std::string& name) const;
  [[nodiscard]] std::int64_t integer(const std::string& name) const;

 private:
  struct Entry {
    std::vector<std::string> values;
    bool given = false;
  };
  std::map<std::string, Entry> entries_;
};

// Who may run a command, and how it behaves when it runs. Each trait is "no" unless the command
// says otherwise, so a new command cannot reach an untrusted answer before somebody has thought
// about it.
struct Traits {
  // A student's answer may run it: it touches nothing outside the lab, such as a file or a port.
  bool in_answers = false;
  bool on_page = false;     // A button of the page, or a key of `watch`, may run it.
  bool takes_over = false;  // It needs the keyboard or plays scripts, so no script may run it.
  bool never_ends = false;  // It goes on until Ctrl-C.
  bool reveals_mystery = false;
  // It acts on the user's own programs, so only a script of `run --allow-programs` may use it.
  bool runs_programs = false;
  // The rules of an open challenge do not apply to it, because it has a lab of its own, only passes
  // on other commands, or only holds the clock.
  bool ignores_challenge = false;
};
inline constexpr Traits kActsOnCluster{.in_answers = true, .on_page = true};
inline constexpr Traits kOnlyPrints{.in_answers = true};
inline constexpr Traits kTakesOver{.takes_over = true, .ignores_challenge = true};

// How the same is done on a real cluster, for the end of a lesson. See lab/actions/recipes.
// tests/recipes/tour.py must run every command that has one.
struct KafkaCounterpart {
  void (*write)(Recipe&) = nullptr;
  const char* remark = nullptr;  // In place of `write`, if Kafka has no command for it.
};

struct Command {
  enum class Use {
    kActs,      // It may change the cluster.
    kLooks,     // It changes nothing.
    kInternal,  // The body of a background process: not in help, and not allowed in scripts.
  };

  std::string words;  // "kill", "topic create"
  std::string summary;
  std::string example;  // Without the word "ctl". A test parses every example.
  Use use = Use::kActs;
  Traits traits;
  std::vector<Feature> needs;  // The features that the back end must have.
  KafkaCounterpart on_kafka;
  std::vector<Parameter> parameters;
  // For rules that span parameters, if any. Throws BadUsage, before anything runs.
  std::function<void(const Arguments&)> check;
  // Only for a command whose arguments decide whether it changes the cluster.
  bool (*acts_with)(const Arguments&) = nullptr;
  std::function<Output(Context&, const Arguments&)> run;
  std::string details;  // More text for the command's own help page.

  [[nodiscard]] bool only_looks(const Arguments& arguments) const;
  // Throws BadUsage if this use needs a feature that the back end lacks.
  void require_features(const Limits& limits, const Arguments& arguments) const;
};

struct CommandGroup {
  std::string title;  // A heading in help.
  std::vector<Command> commands;
};

}  // namespace brokerlab::lab
