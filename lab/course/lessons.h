// The scripts in this folder, which the build puts into the binary.
#pragma once
#include <string_view>
#include <vector>

namespace brokerlab::lab {

struct Lesson {
  std::string_view name;  // The file's, without ".lab".
  std::string_view text;
};

[[nodiscard]] std::vector<Lesson> lessons();

}  // namespace brokerlab::lab
