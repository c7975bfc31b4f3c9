// Reads a folder of a teacher's own lessons and challenges as a course.
#pragma once
#include <string>

#include "lab/course/course.h"

namespace brokerlab::lab {

// A broken file becomes an item that says what is wrong, so the rest of the course stays usable.
// Throws BadUsage if the folder is missing, holds no item, or is too big.
[[nodiscard]] Course read_course_folder(const std::string& path);

}  // namespace brokerlab::lab
