// The answer for a broker.
#include <fmt/core.h>
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"
#include "brokerd/events/registry.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/cluster/faults.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

void explain_controller_role(const Evidence& evidence, const BrokerStatus& broker,
                             Explanation& out) {
  const Snapshot& cluster = evidence.cluster;
  Finding finding{"controller", {claim::IsController{broker.id}}};
  if (cluster.controller != broker.id) {
    if (!broker.view || !broker.view->is_controller) return;
    finding = {"zombie", {claim::BelievesItIsController{broker.id}}};
    finding.reasons = {
        claim::Rule{"A controller resigns only when it hears from the registry. Until then it can "
                    "change nothing: "
                    "the registry and the brokers refuse an old controller epoch."}};
    finding.remedy = Repair(evidence).registers(broker.id).remedy();
  }
  const JournalEntry* const election = evidence.events.last({kinds_of<event::ControllerElected>()});
  // The winner of an election records it a moment after the registry has it.
  if (election == nullptr || subject_of(*election) == cluster.controller)
    trace(evidence, finding, election);
  out.push_back(finding);
}

void explain_claims(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  for (const auto& [name, topic] : evidence.cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      const ReplicaView* const replica = broker.replica(partition.partition);
      if (partition.leader() == broker.id || replica == nullptr || replica->role != Role::kLeader)
        continue;
      return out.push_back(
          explain_zombie(evidence, partition, broker.id));  // One example is enough.
    }
  }
}

void explain_faults(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  const shm::FaultTable& table = evidence.cluster.faults;
  Finding finding{"fault",
                  {claim::HasFaults{
                      broker.id, describe_faults(table, broker.id, voters_of(evidence.cluster))}}};
  for (const shm::Fault& fault : table.faults) {
    const bool is_end = fault.has_target() && fault.target == raw(broker.id);
    if (fault.subject == raw(broker.id) || is_end)
      trace(evidence, finding, evidence.events.find(fault.cause));
  }
  if (finding.chain.empty() && finding.origins.empty()) return;
  if (broker.registered && !is_silent(evidence, broker.id) &&
      (!evidence.cluster.is_kraft() || evidence.cluster.controller != kNoBroker))
    finding.reasons.emplace_back(claim::KeepsSession{broker.id});
  finding.remedy.commands = {fmt::format("heal {}", broker.id)};
  out.push_back(finding);
}

Finding explain_service(const Evidence& evidence, const BrokerStatus& broker) {
  claim::Serves serves{broker.id, 0, 0};
  std::vector<std::string> behind;
  for (const auto& [name, topic] : evidence.cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      if (!contains(partition.assignment.replicas, broker.id)) continue;
      ++serves.replicas;
      if (partition.leader() == broker.id) ++serves.leaderships;
      if (partition.state && !contains(partition.state->isr, broker.id))
        behind.push_back(to_string(partition.partition));
    }
  }
  Finding finding{"registered", {serves}};
  const auto kinds = evidence.cluster.is_kraft() ? kinds_of<event::BrokerUnfenced>()
                                                 : kinds_of<event::BrokerRegistered>();
  trace(evidence, finding, evidence.events.last({.kinds = kinds, .subject = broker.id}));
  if (serves.replicas == 0) {
    finding.reasons = {claim::Rule{"Kafka moves no replica to a broker by itself."}};
  } else if (serves.leaderships == 0) {
    finding.reasons = {claim::Rule{
        "A broker becomes a leader only when the old leader fails or stops, or by an election."}};
  }
  if (!behind.empty()) {
    finding.remedy.advice = fmt::format("It is outside {}. See: ctl why {}",
                                        counted(std::ssize(behind), "ISR"), behind.front());
  }
  return finding;
}

void explain_lack_of_session(const Evidence& evidence, const BrokerStatus& broker,
                             Explanation& out) {
  const JournalEntry* const end = end_of_registration(evidence, broker.id);
  const bool has_expired = end != nullptr && end->event.what.is<event::SessionExpired>();
  if (broker.registered || (!broker.process && !has_expired)) return;
  Finding finding{"no-session", {claim::NotRegistered{broker.id}}};
  if (end != nullptr) trace(evidence, finding, end);
  if (broker.has_lost_znode) {
    finding.reasons = {claim::Rule{
        "A broker does not watch its own znode. It registers only when it starts, and in a new "
        "session."}};
  }
  if (out.empty()) finding.remedy = Repair(evidence).registers(broker.id).remedy();
  out.push_back(finding);
}

void explain_outage(const Evidence& evidence, Explanation& out) {
  const Obstacles outage = ObstacleFinder(evidence).outage();
  if (outage.empty()) return;
  Finding& finding = out.emplace_back(Finding{"outage", {outage[0].claim}});
  trace(evidence, finding, outage);
  finding.reasons = {claim::Rule{
      evidence.cluster.is_kraft()
          ? "Leaders go on serving clients, and hear of no change. If a controller is still "
            "active, it goes on counting sessions, and fences each broker whose session ends."
          : "Leaders go on serving clients without it. But no session ends, nobody is "
            "elected and no ISR changes."}};
  finding.remedy.commands = {"heal"};
}

void explain_unreadable_znode(const Evidence& evidence, Explanation& out) {
  if (evidence.cluster.unreadable_znodes.empty()) return;
  const std::string& path = evidence.cluster.unreadable_znodes.front();
  Finding& finding = out.emplace_back(Finding{"znode", {claim::UnreadableZnode{path}}});
  trace(evidence, finding,
        evidence.events.last({kinds_of<event::ZnodeChanged>()}, [&](const JournalEntry& entry) {
          return entry.event.what.as<event::ZnodeChanged>()->path == path;
        }));
  if (path == znode::kController) {
    finding.reasons = {claim::Rule{"The brokers hold no election while /controller exists."}};
    finding.remedy.commands = {"registry delete /controller"};
    return;
  }
  finding.reasons = {
      claim::Rule{"A broker goes on with what it read earlier. A new controller "
                  "leaves out the broker, topic or settings of such a znode."}};
  finding.remedy = {.advice =
                        "Put back its data with `ctl registry set`, or delete it. Then delete "
                        "/controller, so that a new controller reads the znodes.",
                    .needs_hand = true};
}

}  // namespace

void explain_never_told(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  const Snapshot& cluster = evidence.cluster;
  if (cluster.is_kraft() || !broker.registered || !cluster.beats(broker) || !broker.view ||
      !broker.view->live_brokers.empty())
    return;
  const JournalEntry* const registration =
      evidence.events.last({.kinds = kinds_of<event::BrokerRegistered>(), .subject = broker.id});
  if (registration == nullptr || cluster.controller == kNoBroker) return;
  Finding finding{"never-told", {claim::NeverTold{broker.id}}};
  const Obstacles obstacles = worst_of(obstacles_to_orders(evidence, broker.id));
  blame(evidence, finding, obstacles);
  finding.remedy = Repair(evidence).registers(broker.id).remedy();
  if (obstacles.empty()) {
    // The first request may be on its way, or may have been held up by a fault that has just been
    // lifted.
    const ObstacleFinder lately(evidence, cluster.now - evidence.units.session, cluster.now);
    if (cluster.now - registration->time < evidence.units.session / 4 ||
        !broker.started_by_hand() ||
        !(lately.outage() + lately.between(cluster.controller, broker.id)).empty())
      return;
    finding.origins.emplace_back(claim::CauseUnknown{});
    finding.remedy = {.needs_hand = true};
    finding.remedy.advice =
        "Check its advertised.listeners. It needs a listener with the name that the other brokers "
        "use among themselves (inter.broker.listener.name), and its log warns if it has none.";
  }
  finding.reasons.emplace_back(claim::Rule{
      "A broker knows of no topic and has no role until the controller has connected to it."});
  out.push_back(finding);
}

Finding explain_silence(const Evidence& evidence, const BrokerStatus& broker) {
  const Obstacles obstacles = ObstacleFinder(evidence).silencing(broker.id);
  const bool is_down = broker.state == ProcessState::kStopped;
  Finding finding{is_down                                 ? "down"
                  : broker.state == ProcessState::kPaused ? "paused"
                                                          : "silent",
                  {obstacles.at(0).claim}};
  trace(evidence, finding, {obstacles[0]});
  blame(evidence, finding, {obstacles.begin() + 1, obstacles.end()});
  if (kraft_claim_in<claim::WaitsToRegister>(obstacles[0].claim) != nullptr) {
    finding.about = "registering";
    std::erase_if(finding.reasons, kraft_claim_in<claim::WaitsToRegister>);
  }
  finding.remedy = Repair(evidence).registers(broker.id).remedy();
  if (evidence.cluster.is_kraft()) {
    explain_kraft_session(evidence, broker, finding);
  } else if (broker.session) {
    finding.headline.emplace_back(claim::SessionEnds{
        broker.id,
        evidence.cluster.faults.outage ? std::nullopt : std::optional(broker.session->left)});
    finding.reasons.emplace_back(claim::Rule{
        "The cluster notices only when its session ends (zookeeper.session.timeout.ms)."});
  } else if (is_down) {
    finding.reasons.emplace_back(claim::Rule{"A client that knows only its address cannot start."});
  }
  if (is_down) blame_swap(evidence, finding, broker.id);
  return finding;
}

void explain_cluster(const Evidence& evidence, Explanation& out) {
  Explanation first;
  explain_outage(evidence, first);
  explain_unreadable_znode(evidence, first);
  if (evidence.cluster.is_kraft()) {
    // A fenced broker's silence would only say the same again.
    std::erase_if(out, [](const Finding& each) {
      return each.about == "silent" && each.reasons.empty() &&
             kraft_claim_in<claim::ControllersOutOfReach>(each.headline[0]) != nullptr;
    });
    explain_quorum(evidence, first);
    if (std::ranges::count(out, "metadata-lost", &Finding::about) == 0)
      explain_lost_metadata(evidence, out);
  }
  out.insert(out.begin(), first.begin(), first.end());
}

Explanation explain_broker(const Evidence& evidence, const BrokerStatus& broker) {
  Explanation out;
  if (is_silent(evidence, broker.id)) out.push_back(explain_silence(evidence, broker));
  if (evidence.cluster.is_kraft()) {
    explain_kraft_membership(evidence, broker, out);
    explain_faults(evidence, broker, out);
    if (broker.is_voter) explain_voter(evidence, broker, out);
  } else {
    explain_lack_of_session(evidence, broker, out);
    explain_never_told(evidence, broker, out);
    explain_faults(evidence, broker, out);
    explain_controller_role(evidence, broker, out);
  }
  explain_claims(evidence, broker, out);
  if (broker.registered && broker.process &&
      ObstacleFinder(evidence).waiting_to_register(broker.id).empty())
    out.push_back(explain_service(evidence, broker));
  return out;
}

}  // namespace brokerlab::lab
