#include "lab/course/lessons.h"

#include <fmt/core.h>
#include <algorithm>
#include <climits>

#include "brokerd/base/text.h"

namespace brokerlab::lab {

std::vector<std::string> lesson_names() {
  std::vector<std::pair<int, std::string>> ordered;
  for (const Lesson& lesson : lessons()) {
    const Script script{"", source_lines(lesson.text)};
    if (is_challenge(script)) continue;
    const std::optional<Heading> heading = heading_of(script);
    ordered.emplace_back(heading.value_or(Heading()).order.value_or(INT_MAX), lesson.name);
  }
  std::ranges::sort(ordered);
  std::vector<std::string> names;
  names.reserve(ordered.size());
  for (auto& [order, name] : ordered) names.push_back(std::move(name));
  return names;
}

Script load_script(const std::string& name) {
  for (const Lesson& lesson : lessons()) {
    if (lesson.name == lower_case(name)) {
      return {std::string(lesson.name), source_lines(lesson.text)};
    }
  }
  throw BadUsage(fmt::format("There is no built-in lesson called {}.", in_quotes(name)));
}

}  // namespace brokerlab::lab
