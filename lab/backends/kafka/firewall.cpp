#include "lab/backends/kafka/firewall.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "lab/cluster/faults.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

void write_kernel_file(const std::string& path, const std::string& text) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (::write(file.get(), text.data(), text.size()) < 0) throw_system_error("write", path);
}

// In a user namespace of our own we count as root, but only over what we make there.
bool enter_as_ordinary_user() {
  const std::string user = fmt::format("0 {} 1", ::geteuid());
  const std::string group = fmt::format("0 {} 1", ::getegid());
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
  write_kernel_file("/proc/self/setgroups", "deny");
  write_kernel_file("/proc/self/uid_map", user);
  write_kernel_file("/proc/self/gid_map", group);
  return true;
}

}  // namespace

void enter_own_network() {
  if (::unshare(CLONE_NEWNET) != 0 && !enter_as_ordinary_user()) {
    throw std::runtime_error(
        fmt::format("--kafka needs a network namespace, and this system refuses one: {}. Allow "
                    "user namespaces, or run it as root.",
                    std::strerror(errno)));
  }
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq loopback{.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP;
  if (::ioctl(socket.get(), SIOCSIFFLAGS, &loopback) != 0) throw_system_error("bring up", "lo");
}

std::string address_seen_by(BrokerId broker) { return fmt::format("127.1.0.{}", broker); }

std::string firewall_rules(const Snapshot& cluster) {
  std::string of_brokers;
  std::string of_clients;
  const shm::FaultTable& faults = cluster.faults;
  const shm::Voters voters = voters_of(cluster);
  for (const BrokerStatus* node : cluster.nodes()) {
    const shm::Party id = raw(node->id);
    const auto drop_if = [&](bool is_cut, std::int32_t port) {
      if (!is_cut) return;
      of_brokers +=
          fmt::format("ip daddr {0} tcp dport {1} drop\nip saddr {0} tcp sport {1} drop\n",
                      address_seen_by(node->id), port);
    };
    for (const BrokerStatus& peer : cluster.brokers)
      drop_if(faults.find_cut(id, raw(peer.id)) != nullptr, peer.endpoint.port);
    for (const BrokerStatus& voter : cluster.controllers)
      drop_if(!faults.reaches_controller(id, raw(voter.id), voters),
              voter.controller_endpoint.port);
    drop_if(!cluster.is_kraft() && faults.find_cut(id, shm::kRegistry) != nullptr, kZooKeeperPort);
    if (faults.find_cut(shm::kClients, id) == nullptr) continue;
    for (const std::int32_t port : {node->endpoint.port, node->controller_endpoint.port}) {
      if (port != 0) of_clients += fmt::format("tcp dport {0} drop\ntcp sport {0} drop\n", port);
    }
  }
  // Packets are dropped at the input hook, because a drop at the output hook would give the sender
  // an error.
  return "flush ruleset\ntable inet lab {\nchain input {\ntype filter hook input priority 0\n" +
         of_brokers + "ip daddr 127.1.0.0/16 accept\nip saddr 127.1.0.0/16 accept\n" + of_clients +
         "}\n}\n";
}

}  // namespace brokerlab::lab
