// The lab's fault table as rules of iptables and tc. A recipe is the difference between the rules
// that the hosts have and those that the table asks for.
#include <fmt/core.h>

#include <algorithm>

#include "lab/actions/recipes/recipe.h"

namespace brokerlab::lab {
namespace {

HostFault drop_rule(const Recipe& recipe, shm::Party node, const std::string& match) {
  return {recipe.real.host(BrokerId{node}),
          {fmt::format("iptables -A {} -j DROP", match)},
          {fmt::format("iptables -D {} -j DROP", match)}};
}

// Which of the connections to the broker's port this cut drops.
std::string source_of(const Recipe& recipe, const shm::Fault& cut) {
  const auto has_cut_from = [&](shm::Party opener) {
    return recipe.after.faults.named_cut(opener, cut.target) != nullptr;
  };
  if (has_cut_from(shm::kPeers) && has_cut_from(shm::kClients) && has_cut_from(cut.target)) {
    return "";
  }
  if (cut.subject == shm::kClients) return fmt::format(" -s {}", kClientHost);
  if (cut.subject == shm::kPeers) return fmt::format(" ! -s {} ! -i lo", kClientHost);
  return " -s " + recipe.real.host(BrokerId{cut.subject});
}

// The rules for the ports of KRaft's controllers: one for each node that cannot reach one.
std::vector<HostFault> rules_of_controllers(const Recipe& recipe) {
  std::vector<HostFault> rules;
  for (const BrokerId voter : recipe.after.voters()) {
    for (const BrokerStatus* const node : recipe.after.nodes()) {
      if (recipe.after.reaches_controller(node->id, voter)) continue;
      rules.push_back(drop_rule(recipe, raw(voter),
                                fmt::format("INPUT -s {} -p tcp --dport {}",
                                            recipe.real.host(node->id), kRealControllerPort)));
    }
  }
  return rules;
}

// The rules for the ports of the brokers and of ZooKeeper.
std::vector<HostFault> rules_of_cut(const Recipe& recipe, const shm::Fault& cut) {
  const BrokerList& controllers = recipe.real.controller_hosts;
  if (contains(controllers, BrokerId{cut.subject}) || contains(controllers, BrokerId{cut.target}) ||
      (cut.target == shm::kRegistry && recipe.after.is_kraft())) {
    return {};
  }
  if (cut.target == shm::kRegistry) {
    return {drop_rule(recipe, cut.subject, "OUTPUT -p tcp --dport 2181"),
            drop_rule(recipe, cut.subject, "INPUT -p tcp --sport 2181")};
  }
  if (cut.target != shm::kPeers) {
    return {drop_rule(recipe, cut.target,
                      fmt::format("INPUT{} -p tcp --dport {}", source_of(recipe, cut),
                                  recipe.real.port(BrokerId{cut.target})))};
  }
  std::vector<HostFault> rules;
  rules.reserve(recipe.after.brokers.size());
  for (const BrokerStatus& peer : recipe.after.brokers) {
    rules.push_back(
        drop_rule(recipe, cut.subject,
                  fmt::format("OUTPUT ! -o lo -p tcp --dport {}", recipe.real.port(peer.id))));
  }
  return rules;
}

// A class of tc, with the rate of `slow`, if there is that fault, and this delay.
void add_class(HostFault& rule, int number, const shm::Fault* slow, std::int64_t delay_ns) {
  const bool has_rate = slow != nullptr && slow->bytes_per_second > 0;
  rule.make.push_back(
      fmt::format("tc class add dev eth0 parent 1: classid 1:{} htb rate {} quantum 1514", number,
                  has_rate ? fmt::format("{}bit", 8 * slow->bytes_per_second) : "10gbit"));
  if (delay_ns == 0) return;
  rule.make.push_back(fmt::format("tc qdisc add dev eth0 parent 1:{} netem delay {}ms", number,
                                  std::chrono::ceil<Milliseconds>(Duration{delay_ns}).count()));
}

// As in the lab, the heartbeats to ZooKeeper are not delayed. Those to KRaft's controllers are.
void add_slowness(const Recipe& recipe, HostFault& rule, const shm::Fault& slow) {
  add_class(rule, 1, &slow, slow.delay_ns);
  const auto send_through_class = [&](const char* end, std::int32_t port) {
    rule.make.push_back(fmt::format(
        "tc filter add dev eth0 parent 1: protocol ip u32 match ip {} {} 0xffff flowid 1:1", end,
        port));
  };
  send_through_class("sport", recipe.real.port(BrokerId{slow.subject}));
  std::set<std::int32_t> ports;
  for (const BrokerStatus& peer : recipe.after.brokers) ports.insert(recipe.real.port(peer.id));
  if (recipe.after.is_kraft()) {
    send_through_class("sport", kRealControllerPort);
    ports.insert(kRealControllerPort);
  }
  for (const std::int32_t port : ports) send_through_class("dport", port);
}

// A device has one queue at its root, so one rule holds a node's `slow` and all its delays.
std::optional<HostFault> rule_of_delays(const Recipe& recipe, BrokerId node) {
  const shm::FaultTable& table = recipe.after.faults;
  const shm::Fault* const slow = table.find(shm::Fault::Kind::kSlow, raw(node));
  HostFault rule{recipe.real.host(node),
                 {"tc qdisc add dev eth0 root handle 1: htb"},
                 {"tc qdisc del dev eth0 root"}};
  if (slow != nullptr) add_slowness(recipe, rule, *slow);
  int number = 1;
  for (const shm::Fault& delay : table.faults) {
    if (delay.kind != shm::Fault::Kind::kDelay || delay.subject != raw(node)) continue;
    add_class(rule, ++number, slow, delay.delay_ns + (slow != nullptr ? slow->delay_ns : 0));
    rule.make.push_back(fmt::format("to=$(getent hosts {} | cut -d' ' -f1)",
                                    recipe.real.host(BrokerId{delay.target})));
    rule.make.push_back(fmt::format(
        "tc filter add dev eth0 parent 1: protocol ip prio 1 u32 match ip dst $to flowid 1:{}",
        number));
  }
  if (rule.make.size() == 1) return std::nullopt;
  return rule;
}

bool has_rule(const std::vector<HostFault>& rules, const HostFault& rule) {
  return std::ranges::find(rules, rule) != rules.end();
}

std::vector<HostFault> wanted_rules(const Recipe& recipe) {
  std::vector<HostFault> rules = rules_of_controllers(recipe);
  for (const BrokerStatus* const node : recipe.after.nodes()) {
    if (auto rule = rule_of_delays(recipe, node->id)) rules.push_back(std::move(*rule));
  }
  for (const shm::Fault& fault : recipe.after.faults.faults) {
    if (fault.kind != shm::Fault::Kind::kCut) continue;
    for (HostFault& rule : rules_of_cut(recipe, fault)) {
      if (!has_rule(rules, rule)) rules.push_back(std::move(rule));
    }
  }
  if (recipe.after.faults.outage && !recipe.after.is_kraft())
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
