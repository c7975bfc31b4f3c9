// A whole script: finding it, checking it, and its outline.
#pragma once
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lab/command/errors.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

// This variable holds the cluster's mode, unless a `let` of the script gives it another meaning.
inline constexpr const char* kModeVariable = "mode";

// A mistake in one line of a script.
struct BadLine : BadUsage {
  BadLine(const std::string& message, int number) : BadUsage(message), line(number) {}
  int line;
};

struct Script {
  std::string name;  // The name that error messages use.
  std::vector<SourceLine> lines;

  // The folder of its file. It is "" for a built-in script, and for one that comes from a pipe.
  [[nodiscard]] std::string folder() const;
};

// Nothing if there is no such file. Throws BadUsage.
[[nodiscard]] std::optional<Script> read_script_file(const std::string& path);

// Checks lines in order without running them, and keeps track of their variables.
class ScriptChecker {
 public:
  // `pinned` holds values that no `let` changes.
  explicit ScriptChecker(Variables pinned = {}, ClusterMode mode = ClusterMode::kZooKeeper);

  // Returns the step, even if its `when` does not hold. Throws BadUsage, without FILE:LINE.
  Step check(const std::string& line);
  // A value that is known only when the script runs is kValueToCome.
  [[nodiscard]] Variables& variables() { return variables_; }
  [[nodiscard]] const std::set<std::string>& let_names() const { return let_names_; }

 private:
  Variables pinned_;
  Variables variables_;
  std::set<std::string> let_names_;
};

// Throws BadUsage with a FILE:LINE message for each mistake. With `needs_up`, there is no cluster
// until the script starts one.
void check_script(const Script& script, bool needs_up, const Variables& pinned = {},
                  ClusterMode mode = ClusterMode::kZooKeeper);

// Throws BadUsage, with FILE:LINE, for the first line that needs what the back end lacks.
void check_features(const Script& script, const Limits& limits, const Variables& pinned,
                    ClusterMode mode);

// The names of the variables that its `let` lines set. Lines with mistakes are passed over.
[[nodiscard]] std::set<std::string> let_names_of(const Script& script);

// Runs `action`. If that throws, it throws an error of the same kind, with FILE:LINE in front.
void at_line(const std::string& file, int line, const std::function<void()>& action);

struct Section {
  std::string name;
  int line = 0;
};

[[nodiscard]] bool is_challenge(const Script& script);  // `ctl course` plays those, not `ctl run`.

// These need a script that has been checked.
[[nodiscard]] std::optional<Heading> heading_of(const Script& script);
[[nodiscard]] std::vector<Section> sections_of(const Script& script);
// Finds a section by its name, its number from 1, or a part of its name. Throws BadUsage, and lists
// them.
[[nodiscard]] Section find_section(const Script& script, const std::string& wanted);

}  // namespace brokerlab::lab
