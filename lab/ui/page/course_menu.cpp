#include "lab/ui/page/course_menu.h"

#include <vector>

#include "lab/cluster/lab_settings.h"
#include "lab/command/capturing_console.h"
#include "lab/course/course_folder.h"
#include "lab/course/glossary.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {

Json CourseMenu::entries() const {
  CapturingConsole console;
  std::map<std::string, CourseStage> progress = read_progress(console);
  const std::string next_name = next();
  std::vector<Json> entries;
  for (const CourseItem& item : course_.items) {
    std::string part = item.heading.part;
    if (part.empty()) part = is_challenge(item.script) ? "Challenges" : "Lessons";
    std::vector<std::string> modes;
    for (const ClusterMode mode : modes_of(item.heading)) modes.push_back(mode_name(mode));
    entries.push_back(Json::object({{"name", item.name},
                                    {"title", item.heading.title},
                                    {"part", part},
                                    {"kind", item.kind()},
                                    {"modes", modes},
                                    {"stage", stage_name(progress[item.script.name])},
                                    {"next", item.name == next_name}}));
  }
  return entries;
}

std::optional<CourseItem> CourseMenu::item(const std::string& name) const {
  if (course_.find(name) == nullptr) return std::nullopt;
  const Course now = course_.folder.empty() ? course_ : read_course_folder(course_.folder);
  const CourseItem* const item = now.find(name);
  if (item == nullptr) return std::nullopt;
  if (const std::string mistakes = item->mistakes(); !mistakes.empty()) throw BadUsage(mistakes);
  return *item;
}

std::string CourseMenu::next() const {
  CapturingConsole console;
  const CourseItem* const item = course_.next(read_progress(console));
  return item == nullptr ? "" : item->name;
}

Json glossary_json() {
  std::vector<Json> entries;
  for (const GlossaryEntry& entry : glossary()) {
    entries.push_back(Json::object({{"term", entry.term},
                                    {"other_names", entry.other_names},
                                    {"meaning", entry.meaning},
                                    {"lesson", entry.lesson}}));
  }
  return entries;
}

}  // namespace brokerlab::lab
