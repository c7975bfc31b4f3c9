#include "brokerd/io/socket_table.h"

#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/nsfs.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <string>

#include "shm/descriptor.h"

namespace brokerlab::io {
namespace {

using SocketRecords = std::vector<SocketRecord>;

constexpr std::uint32_t kListening = 1U << TCP_LISTEN;
// A socket that still sends its SYN is the other end of no connection.
constexpr std::uint32_t kConnected = ~(kListening | 1U << TCP_SYN_SENT | 1U << TCP_CLOSE);
constexpr std::uint32_t kLoopbackInterface = 1;

// The kernel gives an address as words in network order: one for IPv4, and four for IPv6.
std::optional<std::uint32_t> ipv4_in(int family, const std::uint32_t* words) {
  if (family == AF_INET) return ntohl(words[0]);
  if (words[0] != 0 || words[1] != 0 || words[2] != htonl(0xffff)) return std::nullopt;
  return ntohl(words[3]);
}

void add_record(const inet_diag_msg& socket, std::uint32_t states, SocketRecords& records) {
  const auto local = ipv4_in(socket.idiag_family, socket.id.idiag_src);
  const auto remote = ipv4_in(socket.idiag_family, socket.id.idiag_dst);
  if (!local || !remote || (states >> socket.idiag_state & 1) == 0) return;
  records.push_back({.local = {*local, ntohs(socket.id.idiag_sport)},
                     .remote = {*remote, ntohs(socket.id.idiag_dport)},
                     .state = socket.idiag_state,
                     .queued = socket.idiag_rqueue,
                     .user = socket.idiag_uid,
                     .inode = socket.idiag_inode});
}

// Asks for the socket `wanted`, or else for all of that family. False if the kernel gives an error.
bool ask_sock_diag(int family, std::uint32_t states, const std::optional<inet_diag_sockid>& wanted,
                   SocketRecords& records) {
  const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header.nlmsg_len = sizeof request;
  request.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  request.header.nlmsg_flags = NLM_F_REQUEST | (wanted ? 0 : NLM_F_DUMP);
  request.body.sdiag_family = family;
  request.body.sdiag_protocol = IPPROTO_TCP;
  request.body.idiag_states = states;
  request.body.id = wanted.value_or(inet_diag_sockid{});
  if (::send(kernel.get(), &request, sizeof request, 0) < 0) return false;

  alignas(nlmsghdr) std::array<char, 8192> reply;
  while (true) {
    ssize_t size = ::recv(kernel.get(), reply.data(), reply.size(), MSG_DONTWAIT);
    if (size <= 0) return false;
    for (auto* part = reinterpret_cast<nlmsghdr*>(reply.data()); NLMSG_OK(part, size);
         part = NLMSG_NEXT(part, size)) {
      if (part->nlmsg_type == NLMSG_ERROR) return false;
      if (part->nlmsg_type == NLMSG_DONE) return *static_cast<int*>(NLMSG_DATA(part)) == 0;
      add_record(*static_cast<inet_diag_msg*>(NLMSG_DATA(part)), states, records);
      if (wanted) return true;
    }
  }
}

bool has_sock_diag() {
  static std::atomic<bool> has_answered = false;
  SocketRecords ignored;
  return has_answered || (has_answered = ask_sock_diag(AF_INET, kListening, {}, ignored));
}

// A line has "N: LOCAL:PORT REMOTE:PORT STATE SEND:RECEIVE TIMER:WHEN RETRIES UID PROBES INODE".
void read_proc_table(int family, std::uint32_t states, SocketRecords& records) {
  std::ifstream table(family == AF_INET ? "/proc/net/tcp" : "/proc/net/tcp6");
  for (std::string line; std::getline(table, line);) {
    inet_diag_msg socket{.idiag_family = static_cast<std::uint8_t>(family)};
    std::array<char, 33> local{};
    std::array<char, 33> remote{};
    // NOLINTBEGIN(cert-err34-c): the kernel writes these numbers, and each fits its field.
    if (std::sscanf(line.c_str(), "%*d: %32[^:]:%hx %32[^:]:%hx %hhx %*x:%x %*s %*x %u %*d %u",
                    local.data(), &socket.id.idiag_sport, remote.data(), &socket.id.idiag_dport,
                    &socket.idiag_state, &socket.idiag_rqueue, &socket.idiag_uid,
                    &socket.idiag_inode) != 8) {
      continue;  // The heading.
    }
    for (std::size_t word = 0; word < 4; ++word) {
      std::sscanf(&local[8 * word], "%8x", &socket.id.idiag_src[word]);
      std::sscanf(&remote[8 * word], "%8x", &socket.id.idiag_dst[word]);
    }
    // NOLINTEND(cert-err34-c)
    socket.id.idiag_sport = htons(socket.id.idiag_sport);
    socket.id.idiag_dport = htons(socket.id.idiag_dport);
    add_record(socket, states, records);
  }
}

void list_family(int family, std::uint32_t states, SocketRecords& records) {
  if (has_sock_diag()) {
    ask_sock_diag(family, states, {}, records);
  } else {
    read_proc_table(family, states, records);
  }
}

// A socket that its process has closed lives on until its FIN is acknowledged. An older kernel
// shows it with user 0, whoever opened it, and a newer one with its user. This tries which we have.
bool try_closing_a_socket() {
  const Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  Descriptor client(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::geteuid() == 0 && ::fchown(client.get(), 1, -1) != 0) return false;
  sockaddr_in to = SocketAddress{INADDR_LOOPBACK}.for_kernel();
  sockaddr_in from{};
  socklen_t size = sizeof to;
  const auto generic = [](sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); };
  if (::bind(listener.get(), generic(to), size) != 0 || ::listen(listener.get(), 1) != 0 ||
      ::getsockname(listener.get(), generic(to), &size) != 0 ||
      ::connect(client.get(), generic(to), size) != 0 ||
      ::getsockname(client.get(), generic(from), &size) != 0) {
    return false;
  }
  // More than the listener's side will take, so that the FIN cannot even be sent.
  const std::string filler(std::size_t{1} << 20, ' ');
  ::send(client.get(), filler.data(), filler.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  client = Descriptor();
  const auto closed = find_socket(SocketAddress::of(from), SocketAddress::of(to));
  return closed && closed->inode == 0 && closed->user != 0;
}

// In a user namespace, all users from outside it show as one, usually 65534. They can connect if
// the network is from outside too.
std::optional<uid_t> id_of_outsiders() {
  const Descriptor network(::open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC));
  const Descriptor its_users(::ioctl(network.get(), NS_GET_USERNS));
  if (its_users.is_open() || errno != EPERM) return std::nullopt;
  uid_t id = 65534;
  std::ifstream("/proc/sys/kernel/overflowuid") >> id;
  return id;
}

}  // namespace

SocketAddress SocketAddress::of(const sockaddr_in& address) {
  return {ntohl(address.sin_addr.s_addr), ntohs(address.sin_port)};
}

sockaddr_in SocketAddress::for_kernel() const {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(host)}};
}

std::optional<SocketRecord> find_socket(SocketAddress local, SocketAddress remote) {
  const inet_diag_sockid wanted{.idiag_sport = htons(local.port),
                                .idiag_dport = htons(remote.port),
                                .idiag_src = {htonl(local.host)},
                                .idiag_dst = {htonl(remote.host)},
                                .idiag_if = kLoopbackInterface,
                                .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  // With no such connection, the kernel answers with a listener on `local`. That is left out.
  SocketRecords records;
  if (has_sock_diag()) {
    ask_sock_diag(AF_INET, kConnected, wanted, records);
    return records.empty() ? std::nullopt : std::optional(records.front());
  }
  // The file is read in pages, and a line is skipped if one before it goes in between.
  for (const int family : {AF_INET, AF_INET6, AF_INET, AF_INET6}) {
    read_proc_table(family, kConnected, records);
    for (const SocketRecord& record : std::exchange(records, {})) {
      if (record.local == local && record.remote == remote) return record;
    }
  }
  return std::nullopt;
}

std::vector<SocketRecord> list_listeners() {
  SocketRecords records;
  list_family(AF_INET, kListening, records);
  return records;
}

std::vector<SocketRecord> list_connections() {
  SocketRecords records;
  for (const int family : {AF_INET, AF_INET6}) list_family(family, kConnected, records);
  return records;
}

std::optional<uid_t> owner_of_socket(const SocketRecord& socket) {
  static const std::optional<uid_t> outsiders = id_of_outsiders();
  if (socket.user == outsiders) return std::nullopt;
  if (socket.inode != 0) return socket.user;
  // It has been closed. Once its FIN is acknowledged, only a stub with user 0 is left.
  if (socket.state != TCP_FIN_WAIT1) return std::nullopt;
  if (socket.user != 0) return socket.user;
  static const bool zero_means_root = try_closing_a_socket();
  return zero_means_root ? std::optional(socket.user) : std::nullopt;
}

}  // namespace brokerlab::io
