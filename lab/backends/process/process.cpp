#include "lab/backends/process/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <map>
#include <thread>

#include "brokerd/base/text.h"
#include "brokerd/io/tether.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

// Only a process that is stuck in the kernel outlasts SIGKILL by this long.
constexpr std::chrono::seconds kKillWaitMax{30};

struct KernelRecord {
  char state = 0;
  std::int64_t parent = 0;
  std::int64_t threads = 0;
  std::uint64_t start_ticks = 0;

  // The main thread becomes a zombie first. Files and ports are free only when the other threads
  // have ended.
  [[nodiscard]] bool has_ended() const { return (state == 'Z' || state == 'X') && threads <= 1; }
};

// proc(5) numbers the fields from 1. The second is the program's name, which may hold anything.
std::optional<KernelRecord> read_kernel_record(std::int32_t pid) {
  const auto text = read_file(fmt::format("/proc/{}/stat", pid));
  if (!text) return std::nullopt;
  const auto fields = split(trim(std::string_view(*text).substr(text->rfind(')') + 1)), ' ');
  const auto field = [&](std::size_t number) { return fields[number - 3]; };
  if (fields.size() < 20) return std::nullopt;
  return KernelRecord{field(3)[0], parse_integer(field(4)).value_or(0),
                      parse_integer(field(20)).value_or(0),
                      static_cast<std::uint64_t>(parse_integer(field(22)).value_or(0))};
}

const std::string& this_boot_id() {
  static const std::string id(trim(read_file("/proc/sys/kernel/random/boot_id").value_or("")));
  return id;
}

// Empty if it cannot be read. The kernel adds " (deleted)" once `make` has replaced the file.
std::string target_of(const std::string& link) {
  std::string path(PATH_MAX, '\0');
  const ssize_t size = ::readlink(link.c_str(), path.data(), path.size());
  path.resize(std::max<ssize_t>(size, 0));
  constexpr std::string_view kDeleted = " (deleted)";
  if (path.ends_with(kDeleted)) path.resize(path.size() - kDeleted.size());
  return path;
}

std::string program_of(const std::string& pid) { return target_of("/proc/" + pid + "/exe"); }

// Runs between fork and exec, where another thread may hold the allocator's lock: no allocation.
bool detach_child(const Launch& launch, int input, int log, pid_t parent) {
  if (::setsid() < 0 || ::chdir("/") != 0) return false;
  if (launch.dies_with_us && (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent)) {
    return false;
  }
  if (::dup2(log, STDOUT_FILENO) < 0 || ::dup2(log, STDERR_FILENO) < 0 ||
      ::dup2(input, STDIN_FILENO) < 0) {
    return false;
  }
  // A pipe that our own caller left open would keep that caller waiting for as long as the child
  // lives.
  ::close_range(STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_CLOEXEC);
  for (const int descriptor : launch.inherited_descriptors) ::fcntl(descriptor, F_SETFD, 0);
  sigset_t none;
  ::sigemptyset(&none);
  return ::sigprocmask(SIG_SETMASK, &none, nullptr) == 0;
}

ssize_t read_through_signals(const Descriptor& from, void* to, std::size_t size) {
  ssize_t got = 0;
  while ((got = ::read(from.get(), to, size)) < 0 && errno == EINTR) {
  }
  return got;
}

bool all_gone_within(const std::vector<ProcessIdentity>& processes,
                     std::chrono::nanoseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (const ProcessIdentity& process : processes) {
    while (state_of(process) != ProcessState::kStopped) {
      if (std::chrono::steady_clock::now() >= deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
  return true;
}

}  // namespace

std::optional<ProcessIdentity> identify_process(std::int32_t pid) {
  const auto record = read_kernel_record(pid);
  if (!record) return std::nullopt;
  return ProcessIdentity{pid, record->start_ticks, this_boot_id()};
}

std::vector<char*> as_pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

ProcessIdentity spawn_detached(const Launch& launch,
                               const std::function<void(const ProcessIdentity&)>& announce) {
  const Descriptor input(::open(launch.input.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!input.is_open()) throw_system_error("read", launch.input);
  const Descriptor log(::open(launch.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!log.is_open()) throw_system_error("write", launch.log);
  // If a name appears twice, the first counts.
  std::vector<std::string> environment = launch.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  const std::vector<char*> argv = as_pointers(launch.argv);
  const std::vector<char*> envp = as_pointers(environment);

  // The child waits for a byte from us. Then it answers with errno, or hangs up by a successful
  // exec.
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("start", launch.argv[0]);
  }
  const Descriptor to_child(ends[0]);
  Descriptor to_parent(ends[1]);
  const pid_t parent = ::getpid();
  const pid_t pid = ::fork();
  if (pid < 0) throw_system_error("start", launch.argv[0]);
  char go = 0;
  if (pid == 0) {
    ::close(to_child.get());
    if (detach_child(launch, input.get(), log.get(), parent) &&
        read_through_signals(to_parent, &go, 1) == 1) {
      ::execve(argv[0], argv.data(), envp.data());
    }
    ::send(to_parent.get(), &errno, sizeof(int), MSG_NOSIGNAL);
    ::_exit(127);
  }
  to_parent = Descriptor();
  // Until we reap it, the pid cannot pass to another process.
  ProcessIdentity child = identify_process(pid).value_or(ProcessIdentity{.pid = pid});
  try {
    if (announce) announce(child);
    ::send(to_child.get(), &go, 1, MSG_NOSIGNAL);
    int cause = 0;
    read_through_signals(to_child, &cause, sizeof cause);
    errno = cause;
    if (cause != 0) throw_system_error("start", launch.argv[0]);
  } catch (const std::runtime_error&) {
    kill_process(child);
    throw;
  }
  return child;
}

ProcessState state_of(const ProcessIdentity& process) {
  if (process.boot_id != this_boot_id()) return ProcessState::kStopped;
  const auto record = read_kernel_record(process.pid);
  if (!record || record->start_ticks != process.start_ticks) return ProcessState::kStopped;
  if (record->has_ended()) {
    ::waitpid(process.pid, nullptr, WNOHANG);  // This reaps the process if it is our child.
    return ProcessState::kStopped;
  }
  return record->state == 'T' ? ProcessState::kPaused : ProcessState::kRunning;
}

void send_signal(const ProcessIdentity& process, int signal, std::uint64_t value) {
  // A pidfd refers to one process, so the pid cannot pass to another between the check and the
  // signal.
  const Descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, process.pid, 0)));
  if (state_of(process) == ProcessState::kStopped) return;
  siginfo_t info{};
  info.si_signo = signal;
  info.si_code = SI_QUEUE;
  info.si_pid = ::getpid();
  info.si_uid = ::getuid();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the only 64-bit field that a signal carries.
  info.si_value.sival_ptr = reinterpret_cast<void*>(value);
  // For Linux before 5.3, which has no pidfd.
  const long result = handle.is_open()
                          ? ::syscall(SYS_pidfd_send_signal, handle.get(), signal, &info, 0)
                          : ::sigqueue(process.pid, signal, info.si_value);
  if (result != 0 && errno != ESRCH) {
    throw_system_error("signal process", std::to_string(process.pid));
  }
}

void kill_process(const ProcessIdentity& process) { end_processes({process}, SIGKILL, {}); }

void end_processes(const std::vector<ProcessIdentity>& processes, int signal,
                   std::chrono::nanoseconds grace) {
  for (const ProcessIdentity& process : processes) {
    // A paused process would not act on any other signal.
    send_signal(process, state_of(process) == ProcessState::kPaused ? SIGKILL : signal);
  }
  if (all_gone_within(processes, grace)) return;
  for (const ProcessIdentity& process : processes) send_signal(process, SIGKILL);
  if (!all_gone_within(processes, kKillWaitMax)) {
    throw std::runtime_error("A process is still there after SIGKILL. Is the lab's disk hanging?");
  }
}

std::optional<ProcessIdentity> find_process(std::int32_t pid, const std::string& program,
                                            const std::string& folder) {
  auto process = identify_process(pid);
  if (!process || !program_of(std::to_string(pid)).ends_with("/" + program)) return std::nullopt;
  const auto is_inside = [&](const std::string& path) { return path.starts_with(folder + "/"); };
  if (std::ranges::none_of(files_mapped_by(*process), is_inside)) return std::nullopt;
  if (state_of(*process) == ProcessState::kStopped) return std::nullopt;
  return process;
}

std::vector<ProcessIdentity> own_processes(const std::string& program) {
  std::vector<ProcessIdentity> found;
  for (const std::string& name : list_folder("/proc")) {
    const auto pid = parse_integer(name);
    struct stat status {};
    if (!pid || !program_of(name).ends_with("/" + program) ||
        ::stat(("/proc/" + name).c_str(), &status) != 0 || status.st_uid != ::geteuid()) {
      continue;
    }
    if (const auto process = identify_process(static_cast<std::int32_t>(*pid)))
      found.push_back(*process);
  }
  return found;
}

std::vector<Descendant> our_descendants() {
  std::multimap<std::int64_t, Descendant> by_parent;
  for (const std::string& name : list_folder("/proc")) {
    const auto pid = static_cast<std::int32_t>(parse_integer(name).value_or(0));
    std::optional<KernelRecord> record;
    try {
      if (pid != 0) record = read_kernel_record(pid);
    } catch (const std::runtime_error&) {
      // A system may forbid us to look at the processes of other users.
    }
    if (!record || record->has_ended()) continue;
    by_parent.insert(
        {record->parent, {{pid, record->start_ticks, this_boot_id()}, record->state == 'T'}});
  }
  std::vector<Descendant> found;
  const auto add_children_of = [&](std::int32_t parent) {
    while (auto child = by_parent.extract(parent)) found.push_back(child.mapped());
  };
  add_children_of(::getpid());
  for (std::size_t i = 0; i < found.size(); ++i) add_children_of(found[i].process.pid);
  return found;
}

std::vector<ProcessIdentity> processes_sharing_our_input() {
  std::vector<ProcessIdentity> found;
  for (const std::string& name : list_folder("/proc")) {
    const auto pid = parse_integer(name);
    if (!pid || pid == ::getpid()) continue;
    // The link is read first, because following it into a file system that hangs would make us hang
    // too.
    const std::string input = "/proc/" + name + "/fd/0";
    if (target_of(input) != target_of("/proc/self/fd/0") || !io::leads_to_our_input(input))
      continue;
    if (const auto process = identify_process(static_cast<std::int32_t>(*pid)))
      found.push_back(*process);
  }
  return found;
}

std::vector<std::string> files_mapped_by(const ProcessIdentity& process) {
  const std::string maps = read_file(fmt::format("/proc/{}/maps", process.pid)).value_or("");
  std::vector<std::string> paths;
  for (const std::string_view line : split(maps, '\n')) {
    const std::size_t start = line.find('/');
    if (start == std::string_view::npos) continue;
    std::string& path = paths.emplace_back(line.substr(start));
    constexpr std::string_view kNewline =
        "\\012";  // The one character that the kernel escapes here.
    for (std::size_t at = 0; (at = path.find(kNewline, at)) != std::string::npos;) {
      path.replace(at, kNewline.size(), "\n");
    }
  }
  return paths;
}

std::chrono::nanoseconds age_of(const ProcessIdentity& process) {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  const std::chrono::milliseconds started{process.start_ticks * 1000 / ::sysconf(_SC_CLK_TCK)};
  return std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec} - started;
}

std::string sibling_program(const std::string& name) {
  // In the portable tarball, what runs is a copy of the dynamic loader, started by a script.
  constexpr std::string_view kLoader = "/lib/brokerlab/loader/ctl";
  const std::string own = program_of("self");
  if (own.ends_with(kLoader)) return own.substr(0, own.size() - kLoader.size()) + "/bin/" + name;
  return own.substr(0, own.rfind('/') + 1) + name;
}

}  // namespace brokerlab::lab
