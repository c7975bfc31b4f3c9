#include "lab/ui/page/course_menu.h"

#include <fmt/core.h>

#include "lab/command/shown_command.h"
#include "lab/course/course_folder.h"

namespace brokerlab::lab {

Json CourseMenu::entries() const {
  std::vector<Json> entries;
  for (const CourseItem& item : course_.items) {
    std::string title = item.heading.title;
    std::string part = item.heading.part;
    if (is_challenge(item.script)) title.insert(0, "Challenge: ");
    if (part.empty()) part = is_challenge(item.script) ? "Challenges" : "Lessons";
    entries.push_back(Json::object({{"name", item.name}, {"title", title}, {"part", part}}));
  }
  return entries;
}

std::optional<Script> CourseMenu::lesson(const std::string& name) const {
  if (course_.find(name) == nullptr) return std::nullopt;
  const Course now = course_.folder.empty() ? course_ : read_course_folder(course_.folder);
  const CourseItem* const item = now.find(name);
  if (item == nullptr) return std::nullopt;
  if (const std::string mistakes = item->mistakes(); !mistakes.empty()) throw BadUsage(mistakes);
  if (is_challenge(item->script)) {
    throw BadUsage(fmt::format(
        "A challenge begins in a terminal. This page then shows its cluster, unless `ctl web` has "
        "--sim. Type: ctl {}",
        shown_command({"course", "start", item->name})));
  }
  return item->script;
}

}  // namespace brokerlab::lab
