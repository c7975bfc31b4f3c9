#include "lab/course/typing_place.h"

#include "lab/course/course.h"
#include "lab/course/glossary.h"

namespace brokerlab::lab {
namespace {

bool is_course_item(const std::string& name) {
  try {
    return find_course_item(name).has_value();
  } catch (const BadUsage&) {
    return false;  // `ctl course` says why the course cannot be read.
  }
}

}  // namespace

TypingPlace place_with_course(std::vector<std::string> other_words) {
  return {.other_words = std::move(other_words),
          .is_course_item = is_course_item,
          .is_term = [](const std::string& term) { return find_in_glossary(term) != nullptr; }};
}

}  // namespace brokerlab::lab
