// The lab's fault table as rules of iptables and tc. A recipe is the difference between the rules
// that the hosts have and those that the table asks for.
#include <fmt/core.h>

#include <algorithm>

#include "lab/actions/recipes/recipe.h"

namespace brokerlab::lab {
namespace {

HostFault drop_rule(shm::Party broker, const std::string& match) {
  return {host_of(BrokerId{broker}),
          {fmt::format("iptables -A {} -j DROP", match)},
          {fmt::format("iptables -D {} -j DROP", match)}};
}

bool has_cut(const shm::FaultTable& table, shm::Party opener, shm::Party acceptor) {
  return std::ranges::any_of(table.faults, [&](const shm::Fault& fault) {
    return fault.kind == shm::Fault::Kind::kCut && fault.subject == opener &&
           fault.target == acceptor;
  });
}

// Which of the connections to the broker's port this cut drops.
std::string source_of(const shm::FaultTable& table, const shm::Fault& cut) {
  if (has_cut(table, shm::kPeers, cut.target) && has_cut(table, shm::kClients, cut.target) &&
      has_cut(table, cut.target, cut.target)) {
    return "";
  }
  if (cut.subject == shm::kClients) return fmt::format(" -s {}", kClientHost);
  if (cut.subject == shm::kPeers) return fmt::format(" ! -s {} ! -i lo", kClientHost);
  return " -s " + host_of(BrokerId{cut.subject});
}

std::vector<HostFault> rules_of_cut(const Recipe& recipe, const shm::Fault& cut) {
  if (cut.target == shm::kRegistry) {
    return {drop_rule(cut.subject, "OUTPUT -p tcp --dport 2181"),
            drop_rule(cut.subject, "INPUT -p tcp --sport 2181")};
  }
  if (cut.target != shm::kPeers) {
    return {drop_rule(cut.target,
                      fmt::format("INPUT{} -p tcp --dport {}", source_of(recipe.after.faults, cut),
                                  recipe.real.port(BrokerId{cut.target})))};
  }
  std::vector<HostFault> rules;
  rules.reserve(recipe.after.brokers.size());
  for (const BrokerStatus& peer : recipe.after.brokers) {
    rules.push_back(drop_rule(
        cut.subject, fmt::format("OUTPUT ! -o lo -p tcp --dport {}", recipe.real.port(peer.id))));
  }
  return rules;
}

// As in the lab, the heartbeats are not delayed. A long delay would otherwise end the session.
HostFault rule_of_slow(const Recipe& recipe, const shm::Fault& slow) {
  const BrokerId broker{slow.subject};
  const std::string rate =
      slow.bytes_per_second > 0 ? fmt::format("{}bit", 8 * slow.bytes_per_second) : "10gbit";
  HostFault rule{
      host_of(broker),
      {"tc qdisc add dev eth0 root handle 1: htb",
       fmt::format("tc class add dev eth0 parent 1: classid 1:1 htb rate {} quantum 1514", rate)},
      {"tc qdisc del dev eth0 root"}};
  const auto send_through_class = [&](const char* end, std::int32_t port) {
    rule.make.push_back(fmt::format(
        "tc filter add dev eth0 parent 1: protocol ip u32 match ip {} {} 0xffff flowid 1:1", end,
        port));
  };
  send_through_class("sport", recipe.real.port(broker));
  std::set<std::int32_t> ports;
  for (const BrokerStatus& peer : recipe.after.brokers) ports.insert(recipe.real.port(peer.id));
  for (const std::int32_t port : ports) send_through_class("dport", port);
  if (slow.delay_ns > 0) {
    rule.make.push_back(
        fmt::format("tc qdisc add dev eth0 parent 1:1 netem delay {}ms",
                    std::chrono::ceil<Milliseconds>(Duration{slow.delay_ns}).count()));
  }
  return rule;
}

bool has_rule(const std::vector<HostFault>& rules, const HostFault& rule) {
  return std::ranges::find(rules, rule) != rules.end();
}

std::vector<HostFault> wanted_rules(const Recipe& recipe) {
  std::vector<HostFault> rules;
  for (const shm::Fault& fault : recipe.after.faults.faults) {
    if (fault.kind == shm::Fault::Kind::kSlow) rules.push_back(rule_of_slow(recipe, fault));
    if (fault.kind != shm::Fault::Kind::kCut) continue;
    for (HostFault& rule : rules_of_cut(recipe, fault)) {
      if (!has_rule(rules, rule)) rules.push_back(std::move(rule));
    }
  }
  if (recipe.after.faults.outage)
    rules.push_back({kZooKeeperHost, stop_zookeeper_lines(), start_zookeeper_lines()});
  std::ranges::stable_sort(rules, {}, &HostFault::host);
  return rules;
}

bool has_disk_fault(const Snapshot& cluster) {
  return std::ranges::any_of(cluster.faults.faults, [](const shm::Fault& fault) {
    return shm::kind_of(fault).is_of_disk();
  });
}

}  // namespace

void write_faults(Recipe& recipe) {
  const std::vector<HostFault> old = std::exchange(recipe.real.faults, wanted_rules(recipe));
  const auto write = [&](const std::string& host, const std::vector<std::string>& lines) {
    recipe.on(host);
    for (const std::string& line : lines) recipe.run(line);
  };
  for (const HostFault& rule : old) {
    if (!has_rule(recipe.real.faults, rule)) write(rule.host, rule.lift);
  }
  for (const HostFault& rule : recipe.real.faults) {
    if (!has_rule(old, rule)) write(rule.host, rule.make);
  }
  if (has_disk_fault(recipe.before) && !has_disk_fault(recipe.after))
    recipe.note("Repair the disk.");
}

}  // namespace brokerlab::lab
