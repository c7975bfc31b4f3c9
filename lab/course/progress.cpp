// The file has a line "brokerlab-progress 1", and then a line "STAGE NAME" for each step forward.
#include "lab/course/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "brokerd/base/text.h"
#include "lab/course/state_log.h"

namespace brokerlab::lab {
namespace {

constexpr StateLog kProgressLog{"progress", "brokerlab-progress 1"};

std::map<std::string, CourseStage> stored_progress() {
  std::map<std::string, CourseStage> progress;
  for (const std::string_view line : kProgressLog.read()) {
    for (const CourseStage stage :
         {CourseStage::kStarted, CourseStage::kHelped, CourseStage::kDone}) {
      const std::string prefix = std::string(stage_name(stage)) + " ";
      if (!line.starts_with(prefix)) continue;
      CourseStage& known = progress[std::string(trim(line.substr(prefix.size())))];
      known = std::max(known, stage);
    }
  }
  return progress;
}

}  // namespace

const char* stage_name(CourseStage stage) {
  constexpr const char* kNames[] = {"new", "started", "helped", "done"};
  return kNames[raw(stage)];
}

std::map<std::string, CourseStage> read_progress(Console& console) {
  try {
    return stored_progress();
  } catch (const std::runtime_error& error) {
    console.note(fmt::format("Your progress is not shown. {}", error.what()));
    return {};
  }
}

void note_progress(Console& console, const std::string& name, CourseStage reached) {
  try {
    if (stored_progress()[name] >= reached) return;
    kProgressLog.append(fmt::format("{} {}", stage_name(reached), name));
  } catch (const std::runtime_error& error) {
    console.note(fmt::format("Your progress is not saved. {}", error.what()));
  }
}

}  // namespace brokerlab::lab
