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
#include <string>
#include <vector>

#include "lab/command/console.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {

class Context;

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
  std::string fallback;  // Its value when it is left out, if not empty.
};

// The values of one use of a command, by parameter name. Each has passed its type's check.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values, bool given);

  [[nodiscard]] bool has(const std::string& name) const;  // It was typed, and is no fallback.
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
  std::vector<Parameter> parameters;
  // For rules that span parameters, if any. Throws BadUsage, before anything runs.
  std::function<void(const Arguments&)> check;
  std::function<Output(Context&, const Arguments&)> run;
  std::string details;  // More for its own help page.
};

struct CommandGroup {
  std::string title;  // A heading in help.
  std::vector<Command> commands;
};

}  // namespace brokerlab::lab
