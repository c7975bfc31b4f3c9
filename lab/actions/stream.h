// What the commands with --follow have in common.
#pragma once
#include <functional>

#include "lab/cluster/context.h"

namespace brokerlab::lab {

[[nodiscard]] inline Parameter follow_parameter(std::string help) {
  return {.name = "--follow",
          .type = flag_type(),
          .help = std::move(help),
          .needs = Feature::kFollowing};
}

// Calls `emit_news` once and, if `follow`, again and again until Ctrl-C or the end of the lab.
inline Output stream_news(Context& context, bool follow, const std::function<void()>& emit_news) {
  constexpr Milliseconds kFollowPoll{25};
  emit_news();
  if (follow) context.console.note("Waiting for more. Ctrl-C ends it.");
  while (follow && !context.console.interrupted() && context.has_lab()) {
    emit_news();
    context.clock().sleep(kFollowPoll);
  }
  return {.streamed = true};
}

}  // namespace brokerlab::lab
