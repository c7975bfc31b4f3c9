#include "lab/classroom/drill/program.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <span>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kProgramLineBytesMax = 4096;  // The rest of a line is dropped.
constexpr int kStatusAfterSignal = 128;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("open", "a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
  Descriptor reader;
  Descriptor writer;
};

std::vector<char*> null_ended(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

}  // namespace

Program::Program(std::vector<std::string> words, std::vector<std::string> environment) {
  const std::size_t ours = environment.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto sets_it = [&](const std::string& each) { return each.starts_with(name); };
    if (std::ranges::none_of(std::span(environment).first(ours), sets_it)) {
      environment.emplace_back(*entry);
    }
  }
  Pipe in;
  Pipe out;
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, in.reader.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, out.writer.get(), STDOUT_FILENO);
  sigset_t ignored_by_us;
  ::sigemptyset(&ignored_by_us);
  ::sigaddset(&ignored_by_us, SIGPIPE);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  const int error = ::posix_spawnp(&pid_, words[0].c_str(), &files, &attributes,
                                   null_ended(words).data(), null_ended(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw BadUsage(fmt::format("Cannot run {}: {}. Give it as at a shell: -- python3 producer.py",
                               in_quotes(words[0]), std::strerror(error)));
  }
  input_ = std::move(in.writer);
  output_ = std::move(out.reader);
  ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
}

// The process is reaped only here, so its pid cannot have passed to another process group.
Program::~Program() {
  ::kill(-pid_, SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Program::give_line(const std::string& line) {
  // If the program has closed its input, that shows as a lack of progress.
  const std::string bytes = line + '\n';
  [[maybe_unused]] const ssize_t written = ::write(input_.get(), bytes.data(), bytes.size());
}

std::vector<std::string> Program::take_lines() {
  std::string block(std::size_t{1} << 16, '\0');  // The capacity of a pipe.
  const ssize_t size = ::read(output_.get(), block.data(), block.size());
  block.resize(std::max<ssize_t>(size, 0));
  if (size == 0 && !unfinished_.empty()) block = "\n";
  std::vector<std::string> lines;
  for (const char letter : block) {
    if (letter == '\n') {
      lines.emplace_back(trim(std::exchange(unfinished_, "")));
    } else if (unfinished_.size() < kProgramLineBytesMax) {
      unfinished_ += letter;
    }
  }
  return lines;
}

std::optional<int> Program::exit_status() const {
  siginfo_t info{};
  if (::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) {
    return std::nullopt;
  }
  return info.si_status + (info.si_code == CLD_EXITED ? 0 : kStatusAfterSignal);
}

}  // namespace brokerlab::lab
