// How an action of `course` plays a lesson: through `run`, in a throwaway lab.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/command/command.h"
#include "lab/command/parser.h"

namespace brokerlab::lab {

inline constexpr const char* kLessonFlags[] = {"--present", "--sim"};

// `run` gets `options`, and those options of `course` that it shares, except for --mode.
[[nodiscard]] inline Output run_lesson(Context& context, const Arguments& arguments,
                                       const std::string& name, std::vector<std::string> options) {
  options.insert(options.begin(), "run");
  for (const char* option : {"--seed", "--timing"}) {
    if (arguments.has(option)) options.insert(options.end(), {option, arguments.text(option)});
  }
  for (const char* flag : kLessonFlags) {
    if (arguments.has(flag)) options.emplace_back(flag);
  }
  options.insert(options.end(), {"--", name});
  const Invocation run = parse_command(options);
  // A separate context makes the lesson play in a throwaway lab.
  Context apart(context.backend(), context.console);
  return run.command->run(apart, run.arguments);
}

}  // namespace brokerlab::lab
