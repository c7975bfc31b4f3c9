// How far the user has got in the course. It outlasts every lab.
#pragma once
#include <map>
#include <string>

#include "lab/command/console.h"

namespace brokerlab::lab {

// In rising order. A lesson that has been played to its end is done.
enum class Stage { kNew, kStarted, kHelped, kDone };

// "new", "started", "helped" (passed, having seen the solution) or "done".
[[nodiscard]] const char* stage_name(Stage stage);

// By name. Trouble with the file is only noted: it must not keep anyone from the course.
[[nodiscard]] std::map<std::string, Stage> read_progress(Console& console);
void note_progress(Console& console, const std::string& name, Stage reached);

}  // namespace brokerlab::lab
