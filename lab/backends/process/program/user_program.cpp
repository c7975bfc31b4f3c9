#include "lab/backends/process/program/user_program.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <cstring>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {
namespace {

// A supervisor that is silent for so long after a request counts as dead.
constexpr timeval kSupervisorSilenceMax{.tv_sec = 30};

struct ProgramPipe {
  ProgramPipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("open", "a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
  Descriptor reader;
  Descriptor writer;
};

std::string with_values(std::string word, const Properties& values) {
  for (const auto& [name, value] : values) {
    const std::string mark = "{" + name + "}";
    for (auto at = word.find(mark); at != std::string::npos;
         at = word.find(mark, at + value.size())) {
      word.replace(at, mark.size(), value);
    }
  }
  return word;
}

// The words of the supervisor's command that say what to run.
std::vector<std::string> program_arguments(const ProgramPlan& plan) {
  // Python would hold its output back until it ends, and lose it when it is killed.
  std::vector<std::string> words = {"--folder", absolute_path(plan.folder), "--env",
                                    "PYTHONUNBUFFERED=1"};
  for (const auto& [name, value] : plan.values) {
    std::string variable = "BROKERLAB_" + name;
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    words.insert(words.end(), {"--env", fmt::format("{}={}", variable, value)});
  }
  if (plan.is_lab_throwaway) words.emplace_back("--throwaway");
  words.emplace_back("--");
  for (const std::string& word : plan.words) words.push_back(with_values(word, plan.values));
  return words;
}

std::string advice_to_start(const ProgramPlan& plan, int error) {
  const std::string& program = plan.words[0];
  const bool has_slash = program.find('/') != std::string::npos;
  if (error == EACCES) return "Make it executable, or name its interpreter: -- python3 app.py";
  if (error != ENOENT) return "Give it as at a shell: -- python3 app.py";
  if (path_exists(program.starts_with('/') ? program : plan.folder + "/" + program)) {
    return has_slash ? "The file is there, so check the interpreter that its first line names."
                     : fmt::format(
                           "For the file in this folder, write ./{}, or name its "
                           "interpreter: -- python3 app.py",
                           printable(program));
  }
  if (program.find('=') != std::string::npos) {
    return "To set a variable, write: -- env NAME=VALUE PROGRAM";
  }
  if (program.find(' ') != std::string::npos) {
    return "Do not put the program and its arguments in one pair of quotes.";
  }
  if (program.starts_with('~')) return "No shell reads the words, so write the path without ~.";
  if (!has_slash) return "It is not in any folder of PATH.";
  if (program.starts_with('/')) return "Check the path.";
  return fmt::format("The path is relative to {}.", printable(absolute_path(plan.folder)));
}

}  // namespace

UserProgram::UserProgram(const std::string& lab, const ProgramPlan& plan) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("open", "a socket");
  }
  control_ = Descriptor(ends[0]);
  ::setsockopt(control_.get(), SOL_SOCKET, SO_RCVTIMEO, &kSupervisorSilenceMax, sizeof(timeval));
  {
    const Descriptor other_end(ends[1]);
    ProgramPipe input;
    ProgramPipe output;
    ProgramPipe errors;
    if (!plan.separates_errors) {
      errors.writer = Descriptor(::fcntl(output.writer.get(), F_DUPFD_CLOEXEC, 0));
    }
    Launch launch{.argv = {sibling_program("ctl"), kSupervisorName, "--lab", lab},
                  .log = "/dev/null"};
    for (const auto& [option, descriptor] :
         {std::pair{"--control", other_end.get()}, std::pair{"--input", input.reader.get()},
          std::pair{"--output", output.writer.get()}, std::pair{"--errors", errors.writer.get()}}) {
      launch.argv.insert(launch.argv.end(), {option, std::to_string(descriptor)});
      launch.inherited_descriptors.push_back(descriptor);
    }
    for (std::string& word : program_arguments(plan)) launch.argv.push_back(std::move(word));
    supervisor_ = spawn_detached(launch);

    ::fcntl(input.writer.get(), F_SETFL, O_NONBLOCK);
    if (plan.has_input) input_ = std::move(input.writer);
    output_.emplace(std::move(output.reader));
    if (plan.separates_errors) errors_.emplace(std::move(errors.reader));
  }

  const SupervisorReport report = *receive(0);
  if (report.kind == SupervisorReport::Kind::kStarted) {
    program_ = identify_process(report.value).value_or(ProcessIdentity{.pid = report.value});
    return;
  }
  kill_process(supervisor_);
  const std::string& name = plan.words[0];
  if (report.kind != SupervisorReport::Kind::kCannotStart) {
    throw std::runtime_error(
        fmt::format("Cannot run {}: its supervisor has ended.", in_quotes(name)));
  }
  throw BadUsage(fmt::format("Cannot run {}: {}. {}", in_quotes(name), std::strerror(report.value),
                             advice_to_start(plan, report.value)));
}

std::optional<SupervisorReport> UserProgram::receive(int flags) {
  SupervisorReport report;
  ssize_t size = 0;
  // ECONNRESET says that the supervisor has ended before it read our request. Its reports follow.
  while ((size = ::recv(control_.get(), &report, sizeof report, flags)) < 0 &&
         (errno == EINTR || errno == ECONNRESET)) {
  }
  if (size < 0 && flags == MSG_DONTWAIT) return std::nullopt;
  if (size <= 0) {
    // Somebody has killed the supervisor, and so the program. Its process group is all that we can
    // still find, unless the number has passed to another process.
    report = {SupervisorReport::Kind::kEnded, kStatusAfterSignal + SIGKILL};
    if (pid() > 0 && identify_process(pid()).value_or(program_) == program_)
      ::kill(-pid(), SIGKILL);
  }
  const bool stays = report.kind == SupervisorReport::Kind::kEndedAndStays;
  if (report.kind == SupervisorReport::Kind::kEnded || stays) {
    exit_status_ = report.value;
    if (!stays) end_processes({supervisor_}, SIGTERM, Milliseconds(100));
    output_->finish();
    if (errors_) errors_->finish();
  }
  return report;
}

std::optional<int> UserProgram::exit_status() {
  while (!exit_status_ && receive(MSG_DONTWAIT)) {
  }
  return exit_status_;
}

void UserProgram::signal(int signal) {
  if (exit_status()) return;
  ::send(control_.get(), &signal, sizeof signal, MSG_NOSIGNAL);
  receive(0);
  if (signal == SIGKILL) end();
}

void UserProgram::begin_to_end() { ::shutdown(control_.get(), SHUT_WR); }

UserProgram::~UserProgram() {
  try {
    end();
  } catch (...) {
    // Its supervisor cannot be heard any more, so there is nothing to wait for.
  }
}

void UserProgram::end() {
  begin_to_end();
  while (!exit_status_) receive(0);
}

void UserProgram::give_line(const std::string& line) {
  const std::string bytes = line + '\n';
  [[maybe_unused]] const ssize_t written = ::write(input_.get(), bytes.data(), bytes.size());
}

std::string describe_status(int status) {
  const char* const signal =
      status > kStatusAfterSignal ? ::sigabbrev_np(status - kStatusAfterSignal) : nullptr;
  return fmt::format("status {}{}", status, signal ? fmt::format(" (SIG{})", signal) : "");
}

}  // namespace brokerlab::lab
