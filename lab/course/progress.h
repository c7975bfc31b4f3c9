// How far the user has got in the course. It outlasts every lab.
#pragma once
#include <map>
#include <string>

#include "lab/command/console.h"

namespace brokerlab::lab {

// In rising order. A lesson that has been played to its end is done.
enum class CourseStage { kNew, kStarted, kHelped, kDone };

// "new", "started", "helped" (passed, after seeing the solution) or "done".
[[nodiscard]] const char* stage_name(CourseStage stage);

// By name. A problem with the file gives only a note, because it must not keep anyone from the
// course.
[[nodiscard]] std::map<std::string, CourseStage> read_progress(Console& console);
void note_progress(Console& console, const std::string& name, CourseStage reached);

}  // namespace brokerlab::lab
