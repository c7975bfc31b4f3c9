// A process group would not hold a program's processes together, because any of them can leave it.
// So the supervisor is a "subreaper" (prctl(2)): a process whose parent ends becomes its child, and
// all that the program starts stays below it.
#include "lab/backends/process/program/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <set>
#include <thread>

#include "lab/backends/process/background.h"
#include "lab/backends/process/process.h"
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

using SupervisorClock = std::chrono::steady_clock;

// The time between SIGTERM and SIGKILL, for the processes that are left when the program or ctl
// ends.
constexpr std::chrono::seconds kLeftoverGrace{2};
// A process can outlast SIGKILL if it is stuck in the kernel, or if it belongs to another user.
constexpr std::chrono::seconds kLeftoverWaitMax{10};
constexpr std::chrono::seconds kPauseWaitMax{1};
constexpr int kEndingPollMilliseconds = 5;
constexpr int kStayingPollMilliseconds = 100;

int descriptor_in(const Arguments& arguments, const std::string& option) {
  const int descriptor = static_cast<int>(arguments.integer(option));
  if (::fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0) {
    throw BadUsage("ctl starts its own supervisors. Use `app start` in a script.");
  }
  return descriptor;
}

// This runs in the new process, and returns only if it fails.
void become_program(const Arguments& arguments, const std::array<Descriptor, 3>& streams,
                    pid_t supervisor) {
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != supervisor) return;
  // In a session of its own, the program's `kill 0` cannot reach the supervisor.
  if (::setsid() < 0 || ::chdir(arguments.text("--folder").c_str()) != 0) return;
  for (int number = 0; number < std::ssize(streams); ++number) {
    if (::dup2(streams[number].get(), number) < 0) return;
  }
  for (const std::string& entry : arguments.all("--env")) {
    const std::size_t equals = entry.find('=');
    ::setenv(entry.substr(0, equals).c_str(), entry.substr(equals + 1).c_str(), 1);
  }
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  const std::vector<char*> argv = as_pointers(arguments.all("PROGRAM"));
  ::execvp(argv[0], argv.data());
}

class Supervisor {
 public:
  Supervisor(std::string lab, const Arguments& arguments)
      : lab_(std::move(lab)), control_(descriptor_in(arguments, "--control")) {
    // Under another name, it survives a `pkill -9 ctl`, and can then do its job.
    ::prctl(PR_SET_NAME, "app-supervisor");
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t handled;
    ::sigemptyset(&handled);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) ::sigaddset(&handled, signal);
    ::sigprocmask(SIG_BLOCK, &handled, nullptr);
    signals_ = Descriptor(::signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  void run(const Arguments& arguments) {
    if (const int error = start(arguments)) {
      (void)reap();
      return report(SupervisorReport::Kind::kCannotStart, error);
    }
    report(SupervisorReport::Kind::kStarted, program_);
    while (reap() && !are_only_lab_processes_left()) {
      // After a SIGTERM from ctl, ctl decides how long the other processes may take.
      if (status_ && !was_asked_to_stop_) begin_to_end();
      if (kill_time_ && SupervisorClock::now() >= *kill_time_) {
        signal_all(SIGKILL);
        if (SupervisorClock::now() >= *kill_time_ + kLeftoverWaitMax) break;
      }
      await_news();
    }
    const bool stays = arguments.has("--throwaway") && !descendants().of_lab.empty();
    report(stays ? SupervisorReport::Kind::kEndedAndStays : SupervisorReport::Kind::kEnded,
           status_.value_or(kStatusAfterSignal + SIGKILL));
    if (stays) end_lab_processes_with_ctl();
  }

 private:
  struct Descendants {
    std::vector<Descendant> of_program;
    std::vector<Descendant> of_lab;
  };

  [[nodiscard]] Descendants descendants() const {
    const std::vector<Descendant> all = our_descendants();
    std::set<std::int32_t> lab_pids;
    try {
      for (const auto& [name, process] : background_processes(lab_)) lab_pids.insert(process.pid);
    } catch (const std::runtime_error&) {
      // If the lab cannot be read, no process must be left behind.
    }
    Descendants sorted;
    for (const Descendant& each : all) {
      // We may have paused it just before the lab noted it, and then we must also wake it.
      const bool is_of_lab =
          lab_pids.contains(each.process.pid) && !paused_pids_.contains(each.process.pid);
      (is_of_lab ? sorted.of_lab : sorted.of_program).push_back(each);
    }
    return sorted;
  }

  [[nodiscard]] bool are_only_lab_processes_left() const {
    const auto look = [&] {
      const Descendants now = descendants();
      return now.of_program.empty() && !now.of_lab.empty();
    };
    // A process may start another and end while we are reading the list, so we look twice.
    if (!status_ || !look()) return false;
    return look();
  }

  // The kernel kills the other processes of a throwaway lab when ctl dies, but these are not
  // children of ctl.
  void end_lab_processes_with_ctl() {
    while (reap() && ::getppid() == ctl_) {
      pollfd source{signals_.get(), POLLIN, 0};
      ::poll(&source, 1, kStayingPollMilliseconds);
      signalfd_siginfo info{};
      if (::read(signals_.get(), &info, sizeof info) > 0 && info.ssi_signo != SIGCHLD) break;
    }
    for (const Descendant& each : our_descendants()) signal_one(each.process, SIGKILL);
  }

  // Returns 0, or errno.
  int start(const Arguments& arguments) {
    const std::array streams = {Descriptor(descriptor_in(arguments, "--input")),
                                Descriptor(descriptor_in(arguments, "--output")),
                                Descriptor(descriptor_in(arguments, "--errors"))};
    std::array<int, 2> ends{};
    if (!signals_.is_open() || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        ::pipe2(ends.data(), O_CLOEXEC) != 0) {
      return errno;
    }
    // The child writes errno to this pipe, or closes it by a successful exec.
    const Descriptor from_child(ends[0]);
    Descriptor to_parent(ends[1]);
    const pid_t supervisor = ::getpid();
    program_ = ::fork();
    if (program_ < 0) return errno;
    if (program_ == 0) {
      become_program(arguments, streams, supervisor);
      [[maybe_unused]] const ssize_t written = ::write(to_parent.get(), &errno, sizeof(int));
      ::_exit(EXIT_FAILURE);
    }
    to_parent = Descriptor();
    int error = 0;
    if (::read(from_child.get(), &error, sizeof error) > 0) ::waitpid(program_, nullptr, 0);
    return error;
  }

  void report(SupervisorReport::Kind kind, std::int32_t value = 0) const {
    const SupervisorReport report{kind, value};
    ::send(control_.get(), &report, sizeof report, MSG_NOSIGNAL);
  }

  // Collects the children that have ended. Returns false once there is no child left.
  bool reap() {
    while (true) {
      int status = 0;
      const pid_t pid = ::waitpid(-1, &status, WNOHANG);
      if (pid <= 0) return pid == 0;
      if (pid != program_ || status_) continue;
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : kStatusAfterSignal + WTERMSIG(status);
    }
  }

  void await_news() {
    std::array<pollfd, 2> sources = {
        {{is_ctl_gone_ ? -1 : control_.get(), POLLIN, 0}, {signals_.get(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), kill_time_ ? kEndingPollMilliseconds : -1);
    for (signalfd_siginfo info{}; ::read(signals_.get(), &info, sizeof info) > 0;) {
      if (info.ssi_signo != SIGCHLD) begin_to_end();
    }
    if (sources[0].revents == 0) return;
    int signal = 0;
    is_ctl_gone_ = ::recv(control_.get(), &signal, sizeof signal, 0) <= 0;
    if (is_ctl_gone_) return begin_to_end();
    obey(signal);
    report(SupervisorReport::Kind::kSignalled);
  }

  void obey(int signal) {
    if (signal == SIGSTOP) {
      pause_all();
    } else if (signal == SIGTERM) {
      was_asked_to_stop_ = true;
      terminate_all();
    } else if (signal == SIGKILL) {
      pause_all();  // Otherwise one process could react to the death of another.
      kill_time_ = SupervisorClock::now();
    } else {
      signal_all(signal);
    }
  }

  void begin_to_end() {
    if (kill_time_) return;
    terminate_all();
    kill_time_ = SupervisorClock::now() + kLeftoverGrace;
  }

  // A paused process cannot start another, which would miss the signal.
  void terminate_all() {
    pause_all();
    signal_all(SIGTERM);
    signal_all(SIGCONT);
  }

  void pause_all() {
    const auto deadline = SupervisorClock::now() + kPauseWaitMax;
    std::vector<Descendant> before;
    while (SupervisorClock::now() < deadline) {
      const std::vector<Descendant> now = descendants().of_program;
      bool all_are_paused = true;
      for (const Descendant& each : now) {
        if (!each.is_paused) signal_one(each.process, SIGSTOP);
        paused_pids_.insert(each.process.pid);
        all_are_paused = all_are_paused && each.is_paused;
      }
      // A process may have started another while we were reading the list, so we look twice.
      if (all_are_paused && now == std::exchange(before, now)) return;
      std::this_thread::sleep_for(Milliseconds(1));
    }
  }

  void signal_all(int signal) {
    for (const Descendant& each : descendants().of_program) signal_one(each.process, signal);
    if (signal == SIGCONT) paused_pids_.clear();
  }

  void signal_one(const ProcessIdentity& process, int signal) const {
    // send_signal reaps a child that has just ended, and we would lose the program's status.
    if (process.pid == program_ && !status_) {
      ::kill(program_, signal);
      return;
    }
    try {
      send_signal(process, signal);
    } catch (const std::runtime_error&) {
      // It runs as another user, as after `sudo`. The other processes must still get the signal.
    }
  }

  std::string lab_;
  pid_t ctl_ = ::getppid();
  std::set<std::int32_t> paused_pids_;
  Descriptor control_;
  Descriptor signals_;
  pid_t program_ = 0;
  std::optional<int> status_;
  bool was_asked_to_stop_ = false;
  bool is_ctl_gone_ = false;
  std::optional<SupervisorClock::time_point> kill_time_;  // From then on, all get SIGKILL.
};

Output run_supervisor(Context& context, const Arguments& arguments) {
  Supervisor(context.folder, arguments).run(arguments);
  return {.streamed = true};
}

}  // namespace

Command supervisor_command() {
  const Type descriptor = integer_type(STDERR_FILENO + 1, INT32_MAX);
  return {.words = kSupervisorName,
          .summary = "Run one program of the user's, and end all of its processes",
          .example = "supervisor --control 3 --input 4 --output 5 --errors 6 --folder / -- true",
          .use = Command::Use::kInternal,
          .parameters = {{"PROGRAM", text_type("PROGRAM"), "Its words", Count::kAtLeastOne},
                         {"--control", descriptor, "The socket to ctl", Count::kOne},
                         {"--input", descriptor, "Its standard input", Count::kOne},
                         {"--output", descriptor, "Its standard output", Count::kOne},
                         {"--errors", descriptor, "Its standard error", Count::kOne},
                         {"--folder", text_type("DIR"), "Its working folder", Count::kOne},
                         {"--throwaway", flag_type(), "The lab must end with ctl"},
                         {"--env", text_type("NAME=VALUE"), "For its environment", Count::kAny}},
          .run = run_supervisor};
}

}  // namespace brokerlab::lab
