#include "lab/classroom/answers/site_names.h"

#include <algorithm>
#include <map>
#include <set>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

bool is_site_number(std::string_view text) {
  return !text.empty() && text[0] != '0' &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<SiteStudent> moodle_student(std::string_view name) {
  const std::size_t end = name.find("_assignsubmission");
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  name = name.substr(0, end);
  const std::size_t last = name.rfind('_');
  // The default group of an assignment for teams has no number.
  if (last == std::string_view::npos || !is_site_number(name.substr(last + 1))) {
    return SiteStudent{"moodle", "", std::string(name)};
  }
  return SiteStudent{"moodle", std::string(name.substr(last + 1)),
                     std::string(name.substr(0, last))};
}

struct CanvasName {
  SiteStudent student;
  std::string file_id;  // Empty for the text box.
};

// The numbers must have two digits or more, so that a name such as hw_1_2_ann.txt is not Canvas's.
std::optional<CanvasName> canvas_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '_');
  std::string person;
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const std::string_view before = parts[i - 1];
    if (lower_case(before) != "late") {
      if (lower_case(before) != before || before.find_first_of(" .-") != std::string_view::npos) {
        break;
      }
      person.append(person.empty() ? "" : "_").append(before);
    }
    const std::string_view next = parts[i + 1];
    const bool is_text = i + 2 == parts.size() && (next == "text.html" || next == "link.html");
    const bool is_file = i + 2 < parts.size() && is_site_number(next) && next.size() > 1;
    const bool is_user = person == "anon" || (is_site_number(parts[i]) && parts[i].size() > 1);
    if (is_user && (is_text || is_file)) {
      return CanvasName{{"canvas", std::string(parts[i]), person},
                        std::string(is_text ? "" : next)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::optional<SiteStudent>> students_named_by(const std::vector<std::string>& paths) {
  // Canvas gives each file an id of its own. So hw_2026_10_ann.txt and hw_2026_10_bob.txt are not
  // its names, although each looks like one.
  std::map<std::string, std::set<std::string_view>> names_by_ids;
  const auto ids_of = [](const CanvasName& name) { return name.student.id + "_" + name.file_id; };
  for (const std::string& path : paths) {
    for (const std::string_view name : split(path, '/')) {
      if (const auto canvas = canvas_name(name)) names_by_ids[ids_of(*canvas)].insert(name);
    }
  }
  std::vector<std::optional<SiteStudent>> students(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::vector<std::string_view> names = split(paths[i], '/');
    for (const std::string_view name : names) {
      if (!students[i]) students[i] = moodle_student(name);
    }
    for (const std::string_view& name : names) {
      // Canvas makes no folders, so only a file or an archive can have its name.
      const bool is_folder = &name != &names.back() && name.find('.') == std::string_view::npos;
      const std::optional<CanvasName> canvas = canvas_name(name);
      if (students[i] || is_folder || !canvas) continue;
      if (canvas->file_id.empty() || names_by_ids[ids_of(*canvas)].size() == 1) {
        students[i] = canvas->student;
      }
    }
  }
  return students;
}

}  // namespace brokerlab::lab
