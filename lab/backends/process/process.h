// Other processes: starting them, recognising them later, and signalling them. All that is
// particular to Linux in the lab is behind this file.
#pragma once
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

struct Launch {
  std::vector<std::string> argv;         // The first is the program's path.
  std::vector<std::string> environment;  // "NAME=VALUE", on top of our own.
  std::string log;                       // Its stdout and stderr are appended to this file.
  bool dies_with_us = false;
  std::vector<int> inherited_descriptors;
  std::string input = "/dev/null";  // Its stdin. It is created if it is missing.
};

// Starts the program in a session of its own, so that it outlives the terminal. Throws
// std::runtime_error. The program runs only once `announce` has returned: not if that throws, or if
// we are killed first.
[[nodiscard]] ProcessIdentity spawn_detached(
    const Launch& launch, const std::function<void(const ProcessIdentity&)>& announce = {});

// The strings in the form that exec takes, with a null pointer at the end.
[[nodiscard]] std::vector<char*> as_pointers(const std::vector<std::string>& strings);

// The process that has this pid now, if any.
[[nodiscard]] std::optional<ProcessIdentity> identify_process(std::int32_t pid);
[[nodiscard]] ProcessState state_of(const ProcessIdentity& process);
// Does nothing if the process is gone. A value other than 0 reaches its handler as sival_ptr.
void send_signal(const ProcessIdentity& process, int signal, std::uint64_t value = 0);
// Sends SIGKILL. Returns once the process is gone, and its files and ports are free.
void kill_process(const ProcessIdentity& process);
// Sends them all the signal, and SIGKILL to those that outlast `grace`. Returns once all are gone.
void end_processes(const std::vector<ProcessIdentity>& processes, int signal,
                   std::chrono::nanoseconds grace);

// The process with this pid, if its program has this name and it maps a file in `folder`.
[[nodiscard]] std::optional<ProcessIdentity> find_process(std::int32_t pid,
                                                          const std::string& program,
                                                          const std::string& folder);

struct Descendant {
  ProcessIdentity process;
  bool is_paused = false;
  bool operator==(const Descendant&) const = default;
};
// Our live children, their children and so on. A parent comes before its children.
[[nodiscard]] std::vector<Descendant> our_descendants();

// This user's live processes whose program has this name.
[[nodiscard]] std::vector<ProcessIdentity> own_processes(const std::string& program);
// The other processes whose standard input is the same file as ours.
[[nodiscard]] std::vector<ProcessIdentity> processes_sharing_our_input();
[[nodiscard]] std::vector<std::string> files_mapped_by(const ProcessIdentity& process);
[[nodiscard]] std::chrono::nanoseconds age_of(
    const ProcessIdentity& process);  // It includes the time that a laptop has slept.

// The path of a program in the same folder as the running one: "ctl" or "brokerd".
[[nodiscard]] std::string sibling_program(const std::string& name);

}  // namespace brokerlab::lab
