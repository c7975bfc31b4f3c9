// The course that the user follows: the built-in one, or a folder of a teacher's own files.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/command/console.h"
#include "lab/course/progress.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

// A lesson or a challenge.
struct CourseItem {
  std::string name;  // What the user types, in lower case.
  // Progress is kept under the script's name. For a file that is its absolute path, so two courses
  // never share any progress.
  Script script;
  Heading heading;
  std::string unreadable;  // Why the file or its heading could not be read, or empty.

  // A line "FILE:LINE: ..." for each mistake, in any of its modes. Empty if it can be played.
  [[nodiscard]] std::string mistakes() const;
  [[nodiscard]] const char* kind() const { return is_challenge(script) ? "challenge" : "lesson"; }
  [[nodiscard]] bool runs_in(std::optional<ClusterMode> mode) const;  // True if no mode is given.
};

struct Course {
  std::string folder;                    // Empty for the built-in course.
  std::vector<CourseItem> items;         // In teaching order.
  std::vector<std::string> passed_over;  // The folder's scripts that have no heading.

  [[nodiscard]] const CourseItem* find(const std::string& name) const;
  // The first item that is not finished and can be played, or null.
  [[nodiscard]] const CourseItem* next(const std::map<std::string, CourseStage>& progress,
                                       std::optional<ClusterMode> mode = std::nullopt) const;
};

[[nodiscard]] Course built_in_course();
// The one that `ctl course use` chose. Throws BadUsage if its folder cannot be read any more.
[[nodiscard]] Course course_in_use();
void use_course(const Course& course);

// What a name or a path stands for. A bare name is looked up in the course in use, then in the
// built-in course, and then as a file. A file name that is not found here is looked up in the
// course's folder. A course that cannot be read is passed over. Nothing if it is none of a course's
// items.
[[nodiscard]] std::optional<CourseItem> find_course_item(const std::string& name);
// Says so if `script` is a built-in one, and the course in use was passed over.
void note_if_course_is_lost(Console& console, const Script& script);
// The name under which `load_challenge` finds that item. Any other name is returned as it is.
// Throws BadUsage for a bare name if the course in use cannot be read.
[[nodiscard]] std::string source_in_course(const std::string& name);
// The script of that item, or of that file. Throws BadUsage, and suggests a name.
[[nodiscard]] Script load_item_or_file(const std::string& name);

}  // namespace brokerlab::lab
