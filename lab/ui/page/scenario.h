// What is done on the page, as data. In the simulator this decides all that happens, so it is what
// a link holds. docs/formats.md has the layout.
#pragma once
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/time.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

// How a run begins.
struct Plan {
  enum class Kind { kFreePlay, kCourseItem, kOwnScript };
  Kind kind = Kind::kFreePlay;
  std::string name;    // Of the item, or of the script's file.
  std::string source;  // The text of the user's own script.
  Script script;
  std::string title;
  // Only a script from the course, or from the command line of `ctl web`, is trusted.
  bool is_trusted = true;
  std::uint64_t seed = 1;
  std::string student;  // The ID from which the seed was computed, if any.
  std::optional<ClusterMode> mode;
  std::optional<std::string> timing;
  int first_line = 0;  // A lesson's lines before this one are played unseen.
};

// One thing that the user has done.
struct Move {
  enum class Kind {
    kCommand,
    kCommandInWait,  // It was given while an earlier command, or the lesson, was waiting.
    kReply,          // To the lesson's prompt.
  };
  Duration moment{};  // In client time, which goes on while the lab's clock is frozen.
  Kind kind = Kind::kCommand;
  std::string text;  // On one line.
};

struct Scenario {
  Plan plan;
  std::vector<Move> moves;  // In order of time.
  Duration end{};
  std::string release;  // The one that made the link. Another may play it differently.
};

inline constexpr std::chrono::hours kLinkSpanMax{1};
inline constexpr std::size_t kReplyBytesMax = 200;

// Both throw BadUsage if it exceeds a limit. A parsed plan has no `script` and no `title` yet.
[[nodiscard]] std::string format_link(const Scenario& scenario);
[[nodiscard]] Scenario parse_link(std::string_view text);

// True for a command that may be given in the middle of another.
[[nodiscard]] bool may_run_in_wait(const Command& command);

}  // namespace brokerlab::lab
