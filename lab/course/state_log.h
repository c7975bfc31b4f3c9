// A text file in the user's state folder. Its first line names its format. It is only appended to,
// so two commands at once lose nothing.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

// Both functions throw std::runtime_error, and leave a file of another format as it is.
struct StateLog {
  const char* name;
  std::string_view header;

  [[nodiscard]] std::vector<std::string> read() const;  // Its lines, or none if there is no file.
  void append(const std::string& line) const;
};

}  // namespace brokerlab::lab
