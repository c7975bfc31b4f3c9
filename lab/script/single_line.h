// One command that a key or a click stands for. It may run on any thread.
#pragma once
#include <functional>
#include <string>

#include "lab/cluster/backend.h"

namespace brokerlab::lab {

struct LineResult {
  bool done = false;
  std::string text;  // What it printed, or why it failed.
};

// Only a command with the trait `on_page`. The processes of a `throwaway` lab end with the calling
// thread.
[[nodiscard]] LineResult run_single_line(Backend& lab, bool throwaway, const std::string& line,
                                         std::function<bool()> cancelled);

}  // namespace brokerlab::lab
