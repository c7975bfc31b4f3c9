// The student's program, with a pipe to its input and one from its output. Its errors go to ours.
#pragma once
#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/files.h"

namespace brokerlab::lab {

class Program {
 public:
  // The first word is looked for in PATH. Throws BadUsage if it cannot be run.
  Program(std::vector<std::string> words, std::vector<std::string> environment);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();  // Kills it, and whatever it has started.

  // None of these waits. A drill's whole input fits a pipe.
  void give_line(const std::string& line);
  void end_input() { input_ = Descriptor(); }
  [[nodiscard]] std::vector<std::string> take_lines();  // The lines that are new, trimmed.
  // The status as a shell gives it, or nothing if the program still runs.
  [[nodiscard]] std::optional<int> exit_status() const;

 private:
  pid_t pid_ = 0;
  Descriptor input_;
  Descriptor output_;
  std::string unfinished_;
};

}  // namespace brokerlab::lab
