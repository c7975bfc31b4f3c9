#include "lab/actions/looking/status_remarks.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/registry/client_names.h"
#include "lab/actions/topics/throttle.h"
#include "lab/actions/topics/under_way.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/quorum.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// One line for each pair of brokers that both claim to lead, however many partitions they claim.
void add_split_brains(const Snapshot& cluster, std::vector<Remark>& remarks) {
  std::map<std::pair<BrokerId, BrokerId>, std::vector<TopicPartition>> disputes;
  for (const auto& [name, topic] : cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      for (const BrokerId id :
           without(cluster.claimants(partition.partition), partition.leader())) {
        disputes[{id, partition.leader()}].push_back(partition.partition);
      }
    }
  }
  for (const auto& [rivals, partitions] : disputes) {
    const auto more = std::ssize(partitions) - 1;
    remarks.push_back(
        {Style::kBad, "ZOMBIE",
         fmt::format("Broker {} believes that it leads {}{}. The {} says {}.", rivals.first,
                     printable(to_string(partitions[0])),
                     more > 0 ? fmt::format(" and {} more", more) : "",
                     cluster.is_kraft() ? "metadata log" : "registry",
                     rivals.second == kNoBroker ? "nobody does" : name_brokers({rivals.second}))});
  }
}

void add_broker_remarks(Context& context, const Snapshot& cluster, const BrokerStatus& broker,
                        std::vector<Remark>& remarks) {
  const std::vector<std::string> faults =
      describe_faults(cluster.faults, broker.id, voters_of(cluster));
  const std::string name = capitalized(cluster.name(broker.id));
  if (!faults.empty()) {
    remarks.push_back({Style::kWarning, "FAULT", fmt::format("{}: {}.", name, join(faults, "; "))});
  }
  if (broker.view && broker.view->is_controller && broker.id != cluster.controller) {
    remarks.push_back(
        {Style::kBad, "ZOMBIE",
         fmt::format("{} believes that it is the {}controller (epoch {}).", name,
                     cluster.is_kraft() ? "active " : "", broker.view->controller_epoch)});
  }
  if (cluster.is_kraft() && waits_for_old_session(broker)) {
    remarks.push_back({Style::kWarning, "WAITING",
                       fmt::format("{} cannot register until its old session ends, in {}.", name,
                                   format_duration(broker.session->left))});
  }
  if (has_lost_registration(cluster, broker)) {
    remarks.push_back({Style::kBad, "UNREGISTERED",
                       fmt::format("{} runs, but the controllers have no record of it, and refuse "
                                   "its heartbeats. It registers only when it starts.",
                                   name)});
  }
  if (broker.has_lost_znode) {
    remarks.push_back({Style::kBad, "UNREGISTERED",
                       fmt::format("{} runs and has its session, but its znode was deleted. It "
                                   "registers again after: ctl restart {}",
                                   name, broker.id)});
  }
  if (!cluster.is_kraft() && broker.registered && !broker.session) {
    remarks.push_back(
        {Style::kWarning, "UNKNOWN",
         fmt::format("No brokerd has made /brokers/ids/{}. The controller counts that "
                     "broker as alive, and the lab does not know if it runs.",
                     broker.id)});
  }
  if (const auto fatal = broker.process ? std::nullopt : context.nodes().fatal_message(broker.id)) {
    remarks.push_back({Style::kBad, "HALTED", *fatal});
  }
}

void add_registry_remarks(const Snapshot& cluster, std::vector<Remark>& remarks) {
  constexpr int kClientsNamedMax = 5;
  if (const auto& paths = cluster.unreadable_znodes; !paths.empty()) {
    remarks.push_back(
        {Style::kBad, "UNREADABLE",
         fmt::format("{}{} is not as Kafka writes it, so this page leaves it out. Brokers "
                     "may still use what they read earlier.",
                     in_quotes(paths[0]),
                     paths.size() > 1 ? fmt::format(" (and {} more)", paths.size() - 1) : "")});
  }
  int clients = 0;
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    if (client.state == ProcessState::kStopped || ++clients > kClientsNamedMax) continue;
    remarks.push_back({Style::kFaint, "CLIENT",
                       fmt::format("{} is {}, and believes that it {}.", client.plan.name,
                                   state_of_client(cluster, client), belief_of_client(client))});
  }
  if (clients > kClientsNamedMax) {
    remarks.push_back(
        {Style::kFaint, "CLIENT",
         fmt::format("And {} more: ctl registry clients", clients - kClientsNamedMax)});
  }
}

void add_work_under_way(const Snapshot& cluster, std::vector<Remark>& remarks) {
  if (const auto moving = moving_partitions(cluster); !moving.empty()) {
    const auto more = std::ssize(moving) - 1;
    remarks.push_back({Style::kWarning, "MOVING",
                       show_move(cluster, *moving[0]).text +
                           (more > 0 ? fmt::format(" And {} more: ctl reassign", more) : "")});
  }
  if (const auto idle = idle_throttles(cluster); !idle.empty()) {
    const auto more = std::ssize(idle) - 1;
    remarks.push_back({Style::kWarning, "THROTTLED",
                       fmt::format("Nothing of {0} is moving, but it still has throttled replicas. "
                                   "See: ctl config topic {0}{1}",
                                   idle[0], more > 0 ? fmt::format(" (and {} more)", more) : "")});
  }
  for (const std::string& topic : topics_being_deleted(cluster)) {
    remarks.push_back({Style::kWarning, "DELETING", describe_deletion(cluster, topic)});
  }
}

}  // namespace

std::vector<Remark> status_remarks(Context& context, const Snapshot& cluster) {
  std::vector<Remark> remarks;
  if (const double speed = cluster.speed; speed != 1) {
    remarks.push_back({Style::kWarning, speed < 1 ? "SLOWED" : "SPED UP",
                       fmt::format("The clock runs at speed {:g}.", speed)});
  }
  if (cluster.faults.outage) {
    remarks.push_back({Style::kBad, "OUTAGE",
                       cluster.is_kraft() ? "No broker can reach the controllers."
                                          : "Nobody can reach the registry."});
  }
  const std::vector<const BrokerStatus*> nodes = cluster.nodes();
  const bool is_down = std::ranges::none_of(nodes, [](auto* each) { return !!each->process; });
  if (const auto obstacle = quorum_obstacle(cluster); obstacle && !is_down) {
    remarks.push_back(
        {Style::kBad, "NO QUORUM", capitalized(*obstacle) + ". No leader or ISR can change."});
  }
  for (const BrokerStatus* const node : nodes) add_broker_remarks(context, cluster, *node, remarks);
  add_split_brains(cluster, remarks);
  add_work_under_way(cluster, remarks);
  add_registry_remarks(cluster, remarks);
  for (const auto& [setting, brokers] : lab_settings_of(cluster)) {
    const bool everywhere = brokers.size() == cluster.brokers.size();
    remarks.push_back({Style::kWarning, cluster.is_kraft() ? "NOT KAFKA 4.4" : "NOT KAFKA 3.9",
                       printable(setting) + (everywhere ? "" : " on " + name_brokers(brokers))});
  }
  for (const LoadReport& load : context.clients().running_loads()) {
    remarks.push_back({Style::kFaint, "LOAD", show_load(load).text});
  }
  for (const LoadReport& load : context.clients().loads_at_size_limit()) {
    if (!cluster.topics.contains(load.topic)) continue;
    remarks.push_back({Style::kWarning, "LOAD STOPPED", describe_size_limit(load)});
  }
  if (is_down) {
    remarks.push_back({.text = "No broker is running. `ctl up` brings them all back."});
  } else if (std::ranges::none_of(cluster.brokers, [](auto& each) { return !!each.process; })) {
    remarks.push_back({.text = "No broker is running. `ctl start all` brings them back."});
  }
  return remarks;
}

std::map<std::string, BrokerList> lab_settings_of(const Snapshot& cluster) {
  std::map<std::string, BrokerList> found;
  for (const BrokerStatus& broker : cluster.brokers) {
    for (const auto& [key, value] : broker.settings) {
      if (!key.starts_with("lab.") || lower_case(value) != "true") continue;
      found[fmt::format("{}={}", key, value)].push_back(broker.id);
    }
  }
  return found;
}

}  // namespace brokerlab::lab
