#include "lab/course/course_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <filesystem>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

// A folder above either limit is refused. It is more likely a home folder than a course.
constexpr std::size_t kCourseEntriesMax = 5000;
constexpr std::size_t kCourseScriptsMax = 500;

// The file's name without its ending, or nothing if it is not a script. Notepad adds ".txt".
std::optional<std::string> script_stem(const std::filesystem::path& file) {
  const std::string name = lower_case(file.filename().string());
  for (const std::string_view ending : {".lab", ".lab.txt"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return std::nullopt;
}

// Paths from `folder`, in the order of their names, in which 2 comes before 10.
std::vector<std::filesystem::path> scripts_under(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::vector<fs::path> scripts;
  std::error_code error;
  std::size_t entries = 0;
  // This does not follow a link to a folder, so it cannot go round in a circle.
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (script_stem(entry->path()) && entry->is_regular_file(ignored)) {
      scripts.push_back(entry->path().lexically_relative(folder));
    }
    if (++entries > kCourseEntriesMax || scripts.size() > kCourseScriptsMax) {
      throw BadUsage(fmt::format(
          "{} is too big to be a course: the limits are {} scripts and {} files. Give the course "
          "a folder of its own.",
          in_quotes(folder.string()), kCourseScriptsMax, kCourseEntriesMax));
    }
  }
  if (error) {
    throw BadUsage(fmt::format("Cannot list the files in {}: {}.", in_quotes(folder.string()),
                               error.message()));
  }
  std::ranges::sort(scripts, [](const fs::path& left, const fs::path& right) {
    return ::strverscmp(lower_case(left.string()).c_str(), lower_case(right.string()).c_str()) < 0;
  });
  return scripts;
}

// Nothing for a script with no heading, such as an answer that a student has saved there.
std::optional<CourseItem> read_course_file(const std::string& path, const std::string& name) {
  CourseItem item{.name = name, .script = {printable(path)}, .heading = {name}};
  try {
    item.script = read_script_file(path).value_or(item.script);
    if (item.script.lines.empty()) return std::nullopt;
    std::optional<Heading> heading;
    at_line(item.script.name, item.script.lines[0].number,
            [&] { heading = heading_of(item.script); });
    if (!heading) return std::nullopt;
    item.heading = *heading;
  } catch (const BadUsage& error) {
    item.unreadable = error.what();
  }
  return item;
}

}  // namespace

Course read_course_folder(const std::string& path) {
  Course course{.folder = absolute_path(path)};
  if (std::error_code error; !std::filesystem::is_directory(course.folder, error)) {
    throw BadUsage(fmt::format("There is no folder called {}.", in_quotes(path)));
  }
  for (const std::filesystem::path& file : scripts_under(course.folder)) {
    std::optional<CourseItem> item =
        read_course_file(course.folder / file, script_stem(file).value_or(""));
    if (!item) {
      course.passed_over.push_back(file);
      continue;
    }
    if (item->heading.part.empty()) item->heading.part = file.parent_path();
    if (const CourseItem* const twin = course.find(item->name)) {
      item->unreadable = fmt::format("{}: {} has the same name. Rename one of them.",
                                     item->script.name, twin->script.name);
    }
    course.items.push_back(std::move(*item));
  }
  if (course.items.empty()) {
    throw BadUsage(
        fmt::format("{} has no .lab file that begins with `lesson TITLE` or `challenge TITLE`.\n"
                    "For a lesson to start from: ctl course export failover",
                    in_quotes(path)));
  }
  std::ranges::stable_sort(course.items, {}, [](const CourseItem& item) {
    return item.heading.order.value_or(INT_MAX);
  });
  return course;
}

}  // namespace brokerlab::lab
