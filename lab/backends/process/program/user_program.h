// A program of the user's, as `app` and `drill` run it: with no shell, and below a supervisor,
// so that none of its processes outlives ctl.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/config/properties.h"
#include "lab/backends/process/process.h"
#include "lab/backends/process/program/program_output.h"
#include "lab/backends/process/program/supervisor.h"

namespace brokerlab::lab {

struct ProgramPlan {
  std::vector<std::string> words;  // The first is looked for in PATH, unless it has a slash.
  // What the program is told. The value of "bootstrap" replaces {bootstrap} in its words, and is
  // $BROKERLAB_BOOTSTRAP in its environment.
  Properties values;
  std::string folder = ".";       // Its working folder.
  bool has_input = false;         // Otherwise its standard input is empty.
  bool separates_errors = false;  // Otherwise its standard error is a part of its output.
  bool is_lab_throwaway = false;  // Then brokers that it starts must also end with ctl.
};

class UserProgram {
 public:
  // Throws BadUsage if it cannot be run.
  UserProgram(const std::string& lab, const ProgramPlan& plan);
  UserProgram(const UserProgram&) = delete;
  UserProgram& operator=(const UserProgram&) = delete;
  ~UserProgram();

  [[nodiscard]] std::int32_t pid() const { return program_.pid; }
  // The status as a shell gives it, once the program and all that it has started have ended.
  [[nodiscard]] std::optional<int> exit_status();
  // Sends it to all of its processes. After SIGSTOP they are paused, and after SIGKILL they are
  // gone.
  void signal(int signal);
  // Sends SIGTERM, and SIGKILL soon after. `end` also waits until the processes are gone.
  void begin_to_end();
  void end();

  // It does not wait. If the program does not read its input, lines are dropped once a pipe is
  // full.
  void give_line(const std::string& line);
  void end_input() { input_ = Descriptor(); }
  [[nodiscard]] ProgramOutput& output() { return *output_; }
  [[nodiscard]] ProgramOutput& errors() { return *errors_; }  // Only with `separates_errors`.

 private:
  // Nothing if `flags` has MSG_DONTWAIT and no report is there.
  std::optional<SupervisorReport> receive(int flags);

  ProcessIdentity supervisor_;
  ProcessIdentity program_;
  Descriptor control_;
  Descriptor input_;
  std::optional<ProgramOutput> output_;
  std::optional<ProgramOutput> errors_;
  std::optional<int> exit_status_;
};

// "status 3", or "status 139 (SIGSEGV)".
[[nodiscard]] std::string describe_status(int status);

}  // namespace brokerlab::lab
