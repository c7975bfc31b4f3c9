// Finds the answer in a student's text, which may be a script, a pasted terminal session, a list,
// Markdown or a shell script.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "brokerd/config/cluster_mode.h"
#include "lab/classroom/answers/shell_reader.h"
#include "lab/course/variant.h"

namespace brokerlab::lab {

// The challenge that is graded.
struct WantedChallenge {
  std::string name;
  std::string title;
};

struct FoundAnswer : FoundLines {
  // These three are from the `course start` before the lines, if there is one.
  std::string other_challenge;  // Its name, if it is surely not the wanted one.
  std::optional<Variant> variant;
  std::optional<ClusterMode> mode;

  bool is_blank = false;           // The text has nothing but comments and lines that are skipped.
  bool is_only_mentioned = false;  // The commands are inside sentences, or after a #.

  // It is the same for two texts that give the same commands with the same waits.
  [[nodiscard]] std::string fingerprint() const;
};

// If the text begins the challenge several times, the last attempt is the answer. Throws BadUsage.
[[nodiscard]] FoundAnswer find_answer(std::string_view text, const WantedChallenge& wanted);

}  // namespace brokerlab::lab
