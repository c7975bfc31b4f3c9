// The scripts in this folder, which the build puts into the binary.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/script/script.h"

namespace brokerlab::lab {

struct Lesson {
  std::string_view name;  // The file's, without ".lab".
  std::string_view text;
};

[[nodiscard]] std::vector<Lesson> lessons();

[[nodiscard]] std::vector<std::string> lesson_names();  // In teaching order.
// A built-in lesson. Throws BadUsage. For a name that a user has typed, see course.h.
[[nodiscard]] Script load_script(const std::string& name);

}  // namespace brokerlab::lab
