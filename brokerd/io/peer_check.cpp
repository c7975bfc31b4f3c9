#include "brokerd/io/peer_check.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <filesystem>

#include "brokerd/io/addresses.h"

namespace brokerlab::io {
namespace {

constexpr std::string_view kNotePrefix = "peer-";
constexpr int kNoteLooksMax = 10;  // Time enough for a broker that has accepted to read the note.
constexpr std::size_t kStrangersNamedMax = 8;  // In one minute.

std::string note_path(const LabFolder& lab, SocketAddress ours, SocketAddress theirs) {
  return fmt::format("{}/{}{:08x}-{}-{:08x}-{}", lab.shm(), kNotePrefix, theirs.host, theirs.port,
                     ours.host, ours.port);
}

// Root may have started a broker by hand in the lab of another.
bool is_owner_or_root(const std::optional<LabFolder>& lab, uid_t user) {
  struct stat folder {};
  return user == 0 || user == ::geteuid() ||
         (lab && ::stat(lab->path.c_str(), &folder) == 0 && user == folder.st_uid);
}

}  // namespace

std::string other_users_file(const LabFolder& lab) { return lab.path + "/allow-other-users"; }

std::optional<Stranger> check_peer(const std::optional<LabFolder>& lab, SocketAddress ours,
                                   SocketAddress theirs) {
  const auto peer = find_socket(theirs, ours);
  const auto user = peer ? owner_of_socket(*peer) : std::nullopt;
  // A note is used only once, so that it cannot apply to the next user of that port.
  const bool is_noted = lab && ::unlink(note_path(*lab, ours, theirs).c_str()) == 0;
  if (user ? is_owner_or_root(lab, *user) : is_noted) return std::nullopt;
  if (lab && ::access(other_users_file(*lab).c_str(), F_OK) == 0) return std::nullopt;
  return Stranger{user};
}

std::optional<std::string> RefusalLog::line_for(const Stranger& stranger,
                                                const std::string& address,
                                                std::chrono::steady_clock::time_point now) {
  if (now >= minute_ends_) {
    minute_ends_ = now + std::chrono::minutes(1);
    named_.clear();
  }
  if (named_.size() == kStrangersNamedMax || !named_.insert(stranger.user).second) {
    ++untold_;
    return std::nullopt;
  }
  const std::string who =
      stranger.user ? fmt::format("it belongs to the user with uid {}", *stranger.user)
                    : "its user is unknown, since it had already closed, or comes from another "
                      "machine or container. What it sent is dropped";
  const std::int64_t untold = std::exchange(untold_, 0);
  return fmt::format("Refused a connection from {}: {}. {}{}", address, who, rule_,
                     untold == 0 ? "" : fmt::format(" (Refusals not logged: {}.)", untold));
}

bool admits_peer(const std::optional<LabFolder>& lab, int socket, RefusalLog& refusals,
                 const std::function<void(const std::string&)>& warn) {
  sockaddr_in ours{};
  sockaddr_in theirs{};
  socklen_t size = sizeof ours;
  if (::getsockname(socket, reinterpret_cast<sockaddr*>(&ours), &size) != 0 ||
      ::getpeername(socket, reinterpret_cast<sockaddr*>(&theirs), &size) != 0) {
    return false;  // It has been reset.
  }
  const auto stranger = check_peer(lab, SocketAddress::of(ours), SocketAddress::of(theirs));
  if (!stranger) return true;
  // A client that has closed without sending anything has only tested whether the port is open.
  char first = 0;
  if (!stranger->user && ::recv(socket, &first, 1, MSG_PEEK | MSG_DONTWAIT) == 0) {
    return false;
  }
  const auto now = std::chrono::steady_clock::now();
  if (const auto line = refusals.line_for(*stranger, to_string(endpoint_of(theirs)), now)) {
    warn(*line);
  }
  return false;
}

BacklogWatch::BacklogWatch(LabFolder lab) : lab_(std::move(lab)), ports_(lab_) {
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(lab_.shm(), ignored)) {
    // An earlier keeper left it.
    if (file.path().filename().string().starts_with(kNotePrefix)) notes_[file.path()] = 0;
  }
}

void BacklogWatch::look() {
  std::set<std::uint16_t> ports;
  for (const SocketRecord& listener : list_listeners()) {
    if (listener.queued > 0 && ports_.is_served(listener.local.port)) {
      ports.insert(listener.local.port);
    }
  }
  if (!ports.empty()) note_waiting_peers(ports);
  for (auto note = notes_.begin(); note != notes_.end();) {
    const bool is_stale = ++note->second > kNoteLooksMax;
    if (is_stale) ::unlink(note->first.c_str());
    note = is_stale ? notes_.erase(note) : std::next(note);
  }
}

void BacklogWatch::note_waiting_peers(const std::set<std::uint16_t>& ports) {
  const std::vector<SocketRecord> sockets = list_connections();
  std::map<std::pair<SocketAddress, SocketAddress>, std::optional<uid_t>> users;
  for (const SocketRecord& theirs : sockets) {
    if (!ports.contains(theirs.remote.port)) continue;
    users[{theirs.local, theirs.remote}] = owner_of_socket(theirs);
  }
  for (const SocketRecord& ours : sockets) {
    const bool is_open = ours.state == TCP_ESTABLISHED || ours.state == TCP_CLOSE_WAIT;
    if (!ports.contains(ours.local.port) || !is_open || ours.inode != 0) continue;
    const std::string path = note_path(lab_, ours.local, ours.remote);
    const std::optional<uid_t> user = users[{ours.remote, ours.local}];
    if (user && !is_owner_or_root(lab_, *user)) {
      if (notes_.erase(path) > 0) ::unlink(path.c_str());
    } else if (notes_.contains(path)) {
      notes_[path] = 0;
    } else if (user) {
      const Descriptor note(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
      if (note.is_open()) notes_[path] = 0;
    }
  }
}

}  // namespace brokerlab::io
