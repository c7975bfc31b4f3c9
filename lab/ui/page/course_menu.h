// The page's lessons and challenges, from the course that was in use when it was made, and the
// glossary.
#pragma once
#include <optional>
#include <string>

#include "lab/command/json.h"
#include "lab/course/course.h"

namespace brokerlab::lab {

class CourseMenu {
 public:
  [[nodiscard]] Json entries() const;  // With the user's progress.
  // Nothing if the menu has no such name, so the page cannot make us read any other file. A file
  // is read again, so a teacher sees an edit at once. Throws BadUsage if it has a mistake.
  [[nodiscard]] std::optional<CourseItem> item(const std::string& name) const;
  [[nodiscard]] std::string next() const;  // The first that is not finished, or "".

 private:
  Course course_ = course_in_use();
};

[[nodiscard]] Json glossary_json();

}  // namespace brokerlab::lab
