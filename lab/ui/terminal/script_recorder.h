// What was typed at the shell, kept as a script that does the same in a new lab.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

// The grader knows the opening lines of a saved script by this comment, also in old files.
inline constexpr std::string_view kSavedPreambleComment =
    "# The brokers and topics that were there, without their records and faults.";

class ScriptRecorder {
 public:
  // If the lab exists, the script begins by building its brokers and topics.
  explicit ScriptRecorder(Context& context);

  // A script does not pause as a person does. If the cluster has settled since the last action,
  // this notes a `settle`.
  void before_line(Context& context);
  // What cannot be in a script, or would never end, is left out.
  void add(const std::string& line, const Variables& variables, bool refused);

  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> lines_;
  bool acted_ = false;    // True if a command has acted since the last `settle`.
  bool at_rest_ = false;  // True if the cluster had settled before the present line.
  bool has_cluster_ = false;
  bool awaits_up_ = false;  // The lab was down, and the script has started it already.
};

}  // namespace brokerlab::lab
