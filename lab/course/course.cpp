#include "lab/course/course.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "brokerd/base/text.h"
#include "brokerd/config/properties.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"
#include "lab/command/shown_command.h"
#include "lab/course/challenge.h"
#include "lab/course/course_folder.h"
#include "lab/course/lessons.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kCourseChoiceFormat = "1";
constexpr const char* kHowToChooseAgain =
    "To choose a folder again: ctl course use FOLDER\n"
    "To go back to the built-in course: ctl course use built-in";

std::optional<std::string> course_choice_file() {
  const std::optional<std::string> state = state_folder();
  if (!state) return std::nullopt;
  return *state + "/course.properties";
}

// Empty if the built-in course is in use.
std::string chosen_course_folder() {
  const std::optional<std::string> file = course_choice_file();
  if (!file || !path_exists(*file)) return "";
  Properties stored = parse_properties(read_file(*file).value_or(""));
  if (stored["format"] == kCourseChoiceFormat) return stored["folder"];
  throw BadUsage(fmt::format("{} has a format that this ctl does not know.", printable(*file)));
}

std::optional<CourseItem> item_with_path(const std::string& path) {
  try {
    if (chosen_course_folder().empty()) return std::nullopt;
    const std::string wanted = absolute_path(path);
    for (const CourseItem& item : course_in_use().items) {
      if (absolute_path(item.script.name) == wanted) return item;
    }
  } catch (const std::runtime_error&) {
    // A file that is named by its path can be played, whatever has happened to the course.
  }
  return std::nullopt;
}

bool is_path_of_script(const std::string& name) {
  return name.find('/') != std::string::npos ||
         (name.find('.') != std::string::npos && path_exists(name));
}

// Why the course in use cannot be read, or "".
std::string trouble_with_course() {
  try {
    if (!chosen_course_folder().empty()) (void)course_in_use();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

// "a.lab" and "week 1/a.lab" both name the course's file "week 1/a.lab".
const CourseItem* item_with_file_name(const Course& course, const std::string& name) {
  if (course.folder.empty() || path_exists(name)) return nullptr;
  for (const CourseItem& item : course.items) {
    if (lower_case(item.script.name).ends_with("/" + lower_case(name))) return &item;
  }
  return nullptr;
}

[[noreturn]] void refuse_item_name(const std::string& name) {
  std::vector<std::string> names;
  for (const Course& course : {course_in_use(), built_in_course()}) {
    for (const CourseItem& item : course.items) names.push_back(item.name);
  }
  std::string bare = lower_case(name.ends_with(".lab") ? name.substr(0, name.size() - 4) : name);
  std::ranges::replace(bare, ' ', '-');
  const std::string hint = path_exists(name + ".lab")
                               ? " Did you mean " + in_quotes(name + ".lab") + "?"
                               : did_you_mean(bare, names);
  throw BadUsage(
      fmt::format("There is no file, lesson or challenge called {}.{}\nTo list them: ctl course",
                  in_quotes(name), hint));
}

}  // namespace

std::string CourseItem::mistakes() const {
  if (!unreadable.empty()) return unreadable;
  try {
    if (is_challenge(script)) {
      (void)parse_challenge(script);
      return "";
    }
    // A lesson that names no mode need only be sound in the mode in which it begins.
    if (heading.modes.empty()) check_script(script, true, {}, starting_mode(script, {}, {}));
    for (const ClusterMode mode : heading.modes) check_script(script, true, {}, mode);
  } catch (const BadUsage& error) {
    return error.what();
  }
  return "";
}

bool CourseItem::runs_in(std::optional<ClusterMode> mode) const {
  return !mode || std::ranges::count(modes_of(heading), *mode) > 0;
}

const CourseItem* Course::find(const std::string& name) const {
  const auto item = std::ranges::find(items, lower_case(name), &CourseItem::name);
  return item == items.end() ? nullptr : &*item;
}

const CourseItem* Course::next(const std::map<std::string, CourseStage>& progress,
                               std::optional<ClusterMode> mode) const {
  for (const CourseItem& item : items) {
    const auto stage = progress.find(item.script.name);
    const bool finished = stage != progress.end() && stage->second >= CourseStage::kHelped;
    if (!finished && item.runs_in(mode) && item.mistakes().empty()) return &item;
  }
  return nullptr;
}

Course built_in_course() {
  std::vector<Script> scripts = built_in_challenges();
  for (const Lesson& lesson : lessons()) {
    scripts.push_back({std::string(lesson.name), source_lines(lesson.text)});
  }
  Course course;
  for (const Script& script : scripts) {
    course.items.push_back(
        {script.name, script, heading_of(script).value_or(Heading{script.name})});
  }
  std::ranges::sort(course.items, {}, [](const CourseItem& item) {
    return std::pair(item.heading.order.value_or(INT_MAX), item.name);
  });
  return course;
}

Course course_in_use() {
  try {
    const std::string folder = chosen_course_folder();
    return folder.empty() ? built_in_course() : read_course_folder(folder);
  } catch (const std::runtime_error& error) {
    throw BadUsage(
        fmt::format("Your course cannot be read. {}\n{}", error.what(), kHowToChooseAgain));
  }
}

void use_course(const Course& course) {
  const std::optional<std::string> file = course_choice_file();
  if (!file) throw Refused("HOME is not set, so there is no place to remember the course.");
  if (course.folder.empty()) return remove_tree(*file);
  make_folder(std::filesystem::path(*file).parent_path());
  replace_file(*file,
               format_properties({{"format", kCourseChoiceFormat}, {"folder", course.folder}}));
}

std::optional<CourseItem> find_course_item(const std::string& name) {
  if (is_path_of_script(name) && path_exists(name)) return item_with_path(name);
  const Course course = trouble_with_course().empty() ? course_in_use() : built_in_course();
  if (const CourseItem* const item = course.find(name)) return *item;
  if (const CourseItem* const item = item_with_file_name(course, name)) return *item;
  if (course.folder.empty()) return std::nullopt;
  const Course built_in = built_in_course();
  if (const CourseItem* const item = built_in.find(name)) return *item;
  return std::nullopt;
}

void note_if_course_is_lost(Console& console, const Script& script) {
  const std::string trouble = trouble_with_course();
  if (trouble.empty() || built_in_course().find(script.name) == nullptr) return;
  console.note(fmt::format("{}\nThis is the built-in {}.", trouble, in_quotes(script.name)));
}

std::string source_in_course(const std::string& name) {
  // The lost course may have had its own challenge of this name, which would give other marks.
  if (!is_path_of_script(name)) (void)course_in_use();
  const std::optional<CourseItem> item = find_course_item(name);
  return item ? item->script.name : name;
}

Script load_item_or_file(const std::string& name) {
  if (const std::optional<CourseItem> item = find_course_item(name)) {
    if (!item->unreadable.empty()) throw BadUsage(item->unreadable);
    return item->script;
  }
  if (std::error_code error; std::filesystem::is_directory(name, error)) {
    throw BadUsage(fmt::format("{} is a folder. To follow it as a course: ctl {}", in_quotes(name),
                               shown_command({"course", "use", name})));
  }
  if (std::optional<Script> script = read_script_file(name)) return std::move(*script);
  refuse_item_name(name);
}

}  // namespace brokerlab::lab
