#include "lab/classroom/host/checkups.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "brokerd/base/text.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/known_labs.h"
#include "lab/backends/process/lab.h"
#include "lab/backends/process/ports.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using enum Checkup::Result;

constexpr std::int64_t kFreeBytesNeeded = 50'000'000;
// A load can fill 256 MiB on each replica.
constexpr std::int64_t kFreeBytesWanted = 1'000'000'000;
constexpr std::chrono::hours kForgottenAfter{12};

struct ShellLimit {
  decltype(RLIMIT_NOFILE) resource;
  rlim_t needed;
  const char* what;
  const char* ulimit;
};
constexpr ShellLimit kShellLimits[] = {
    {RLIMIT_NOFILE, 512, "open files", "-n 1024"},
    {RLIMIT_NPROC, 100, "processes and threads", "-u 1024"},
    {RLIMIT_FSIZE, 64 << 20, "bytes in a file", "-f unlimited"},
    {RLIMIT_AS, rlim_t{2} << 30, "bytes of address space", "-v unlimited"}};

// By statfs(2)'s magic number. A mapping may seem to work on these, and then lag or tear.
constexpr std::pair<std::uint32_t, const char*> kRemoteFileSystems[] = {
    {0x6969, "NFS"},   {0xff534d42, "SMB"},  {0xfe534d42, "SMB"},       {0x5346414f, "AFS"},
    {0x1021997, "9p"}, {0x65735546, "FUSE"}, {0x786f4256, "VirtualBox"}};

// The text, quoted as one word for the shell.
std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("/._-", c);
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : printable(text)) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

Checkup check_programs() {
  const std::string brokerd = sibling_program("brokerd");
  if (::access(brokerd.c_str(), X_OK) == 0)
    return {"programs", kOk, "brokerd is in the same folder as ctl."};
  return {"programs", kProblem, fmt::format("There is no {} to run.", printable(brokerd)),
          "Keep ctl and brokerd in one folder. A link to ctl may be anywhere."};
}

// A stopped lab comes back on its own ports, and a new one prefers the classic ones.
std::vector<std::int32_t> ports_for(const std::string& folder) {
  if (!is_lab(folder)) {
    return {*classic_port(BrokerId{1}), *classic_port(BrokerId{2}), *classic_port(BrokerId{3})};
  }
  std::vector<std::int32_t> ports;
  for (const std::string& name : list_folder(folder)) {
    const auto file = fmt::format("{}/{}/server.properties", folder, name);
    if (!broker_of_actor(name)) continue;
    ports.push_back(listener_port(parse_properties(read_file(file).value_or(""))));
  }
  return ports;
}

Checkup check_ports(const std::string& folder, const std::vector<KnownLab>& labs) {
  const auto own = std::ranges::find(labs, folder, &KnownLab::folder);
  if (own != labs.end() && own->is_up()) return {"ports", kOk, "The lab is up."};
  std::vector<std::string> taken;
  const std::vector<std::int32_t> ports = ports_for(folder);
  const io::PortBook none;
  for (const std::int32_t port : ports) {
    if (!port_is_free(port) || none.is_kept_by_another_lab(port))
      taken.push_back(std::to_string(port));
  }
  const bool is_claimed =
      std::ranges::any_of(ports, is_classic_port) && another_lab_has_classic_ports(none);
  if (taken.empty() && !is_claimed) return {"ports", kOk, "The lab's ports are free."};
  return {"ports", kWarning,
          is_claimed
              ? "Another lab has the classic ports."
              : fmt::format("Something else listens or has a claim on {}.", listed(taken, "and")),
          "`ctl up --ports auto` takes others, and `ctl bootstrap` tells a client which. If it is "
          "another lab of yours, `ctl labs` lists it."};
}

void check_limits(std::vector<Checkup>& results) {
  const std::size_t before = results.size();
  for (const auto& [resource, needed, what, ulimit] : kShellLimits) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    // The programs raise this limit themselves, up to the hard limit.
    const rlim_t most = resource == RLIMIT_NOFILE ? limit.rlim_max : limit.rlim_cur;
    if (most >= needed) continue;
    results.push_back(
        {"limits", kProblem,
         fmt::format("This shell allows {} {}, and a lab needs {}.", most, what, needed),
         fmt::format("Run `ulimit {}`. If that is refused, ask the administrator.", ulimit)});
  }
  if (results.size() == before) results.push_back({"limits", kOk, "The shell's limits suffice."});
}

// Why a file in `folder` cannot serve as the registry, or "".
std::string try_shared_mapping(const std::string& folder) {
  std::string path = folder + "/.brokerlab-doctor-XXXXXX";
  const Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file.is_open()) return fmt::format("A file cannot be made there: {}.", std::strerror(errno));
  ::unlink(path.c_str());
  if (const int error = ::posix_fallocate(file.get(), 0, 1); error != 0) {
    return fmt::format("A file cannot be written there: {}.", std::strerror(error));
  }
  if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) return "Its files cannot be locked.";
  void* const page = ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  char seen = 0;
  if (page != MAP_FAILED) {
    *static_cast<char*>(page) = 'x';
    if (::pread(file.get(), &seen, 1, 0) != 1) seen = 0;
    ::munmap(page, 1);
  }
  return seen == 'x' ? "" : "Its file system cannot share a mapping.";
}

Checkup check_folder(const std::string& subject, const std::string& wanted, const char* variable) {
  std::filesystem::path nearest = wanted;
  while (!path_exists(nearest) && nearest.has_relative_path()) nearest = nearest.parent_path();
  const std::string name = printable(wanted);
  const std::string elsewhere = fmt::format("set {} to a folder on a local disk.", variable);
  struct statfs volume {};
  const bool is_known = ::statfs(nearest.c_str(), &volume) == 0;
  const auto free_bytes = static_cast<std::int64_t>(volume.f_bavail * volume.f_bsize);
  const std::string room = fmt::format("{} has {} free.", name, format_size(free_bytes));
  if (is_known && free_bytes < kFreeBytesNeeded) {
    return {subject, kProblem, room, "Make room, or " + elsewhere};
  }
  if (const std::string why = try_shared_mapping(nearest); !why.empty()) {
    return {subject, kProblem, fmt::format("{} cannot hold a lab. {}", name, why),
            capitalized(elsewhere)};
  }
  for (const auto& [magic, kind] : kRemoteFileSystems) {
    if (static_cast<std::uint32_t>(volume.f_type) != magic) continue;
    return {subject, kWarning,
            fmt::format("{} is on {}, where shared memory may be slow or wrong.", name, kind),
            capitalized(elsewhere)};
  }
  if (free_bytes >= kFreeBytesWanted) return {subject, kOk, room};
  return {subject, kWarning, room + " A long load can fill that.", "Make room, or " + elsewhere};
}

void check_leftovers(const std::vector<KnownLab>& labs, std::vector<Checkup>& results) {
  const std::size_t before = results.size();
  for (const KnownLab& lab : labs) {
    if (lab.brokers.empty()) continue;
    const std::string finding =
        fmt::format("{} in {}", counted(std::ssize(lab.brokers), "broker"), printable(lab.folder));
    std::string pids;
    for (const ProcessIdentity& broker : lab.brokers) pids += fmt::format(" {}", broker.pid);
    if (!lab.exists) {
      results.push_back({"leftovers", kWarning, finding + ", which is no lab any more.",
                         "Unless you started them by hand, run: kill -9" + pids});
    } else if (lab.age() > kForgottenAfter) {
      results.push_back(
          {"leftovers", kWarning,
           fmt::format("{}, for {} hours.", finding, *lab.age() / std::chrono::hours{1}),
           lab.is_by_hand ? "They were started by hand. Run: kill" + pids
                          : fmt::format("Run: ctl --lab {} down", shell_word(lab.folder))});
    }
  }
  if (results.size() == before) results.push_back({"leftovers", kOk, "No forgotten broker runs."});
}

}  // namespace

std::vector<Checkup> check_host(const std::string& folder) {
  const std::vector<KnownLab> labs = known_labs();
  std::vector<Checkup> results{check_programs(), check_ports(folder, labs)};
  check_limits(results);
  results.push_back(check_folder("lab", folder, "BROKERLAB_DIR"));
  results.push_back(check_folder("lessons", temporary_folder(), "TMPDIR"));
  check_leftovers(labs, results);
  return results;
}

}  // namespace brokerlab::lab
