// The page's menu of lessons and challenges, from the course that was in use when it was made.
#pragma once
#include <optional>
#include <string>

#include "lab/command/json.h"
#include "lab/course/course.h"

namespace brokerlab::lab {

class CourseMenu {
 public:
  [[nodiscard]] Json entries() const;

  // Nothing if the menu has no such name, so the page cannot make us read any other file. A file
  // is read again, so a teacher sees an edit at once. Throws BadUsage if it has a mistake, or if
  // only a terminal can play it.
  [[nodiscard]] std::optional<Script> lesson(const std::string& name) const;

 private:
  Course course_ = course_in_use();
};

}  // namespace brokerlab::lab
