#include <fmt/core.h>

#include <set>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "lab/cluster/faults.h"
#include "lab/command/table.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

template <class Kind>
const JournalEntry* last_of(const Evidence& evidence, BrokerId broker) {
  return evidence.last([&](const JournalEntry& entry) {
    return entry.event.what.is<Kind>() && subject_of(entry) == broker;
  });
}

Finding explain_halt(const Evidence& evidence, const BrokerStatus& broker) {
  const JournalEntry* const stop = evidence.cause_of_stop(broker);
  const bool paused = broker.state == ProcessState::kPaused;
  std::string remedy = fmt::format("ctl {} {}", paused ? "resume" : "start", broker.id);
  if (!paused && !evidence.cluster.faults.reaches_registry(raw(broker.id))) {
    remedy = "It cannot start without the registry. First ctl heal, and then " + remedy;
  }
  return {paused ? "paused" : "down",
          fmt::format("Broker {} is {}.", broker.id, paused ? "paused" : "down"),
          evidence.chain_to(stop),
          stop == nullptr ? outside_signal(broker)
          : paused        ? ""
                          : "A client that knows only its address cannot start.",
          remedy};
}

void explain_controller_role(const Evidence& evidence, const BrokerStatus& broker,
                             Explanation& out) {
  const Snapshot& cluster = evidence.cluster;
  const bool is_controller = cluster.controller == broker.id;
  if (!is_controller && !(broker.view && broker.view->is_controller)) return;
  const Timeline chain = evidence.chain_to(evidence.last(
      [](const JournalEntry& entry) { return entry.event.what.is<event::ControllerElected>(); }));
  if (is_controller) {
    return out.push_back(
        {"controller", fmt::format("Broker {} is the controller.", broker.id), chain});
  }
  out.push_back({"zombie",
                 fmt::format("Broker {} still believes that it is the controller.", broker.id),
                 chain,
                 "It has not heard from the registry. It can change nothing: the registry and the "
                 "brokers refuse an old controller epoch."});
}

void explain_claims(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  for (const auto& [name, topic] : evidence.cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      if (partition.leader() == broker.id ||
          !contains(evidence.cluster.claimants(partition.partition), broker.id)) {
        continue;
      }
      return out.push_back(
          explain_zombie(evidence, partition, broker.id));  // One example is enough.
    }
  }
}

void explain_faults(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  const shm::FaultTable& table = evidence.cluster.faults;
  std::set<EventId> causes;
  for (const shm::Fault& fault : table.faults) {
    const bool is_end = fault.kind == shm::Fault::Kind::kCut && fault.target == raw(broker.id);
    if (fault.subject == raw(broker.id) || is_end) causes.insert(fault.cause);
  }
  if (causes.empty()) return;
  const std::string phrases = join(describe_faults(table, broker.id), "; ");
  Finding finding{"fault", fmt::format("Broker {} has a fault{}{}.", broker.id,
                                       phrases.empty() ? " on a link to it" : ": ", phrases)};
  for (const EventId cause : causes) {
    if (const JournalEntry* entry = evidence.find(cause)) finding.chain.push_back(*entry);
  }
  if (broker.registered && evidence.cluster.beats(broker)) {
    finding.reason = "It keeps its session, so the controller believes that it is healthy.";
  }
  finding.remedy = fmt::format("ctl heal {}", broker.id);
  out.push_back(finding);
}

Finding explain_service(const Evidence& evidence, const BrokerStatus& broker) {
  std::int64_t led = 0;
  std::int64_t held = 0;
  std::vector<std::string> behind;
  for (const auto& [name, topic] : evidence.cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      if (!contains(partition.assignment.replicas, broker.id)) continue;
      ++held;
      if (partition.leader() == broker.id) ++led;
      if (partition.state && !contains(partition.state->isr, broker.id)) {
        behind.push_back(to_string(partition.partition));
      }
    }
  }
  Finding finding{"registered",
                  fmt::format("Broker {} is registered. It has {}, and leads {}.", broker.id,
                              counted(held, "replica"), led),
                  evidence.chain_to(last_of<event::BrokerRegistered>(evidence, broker.id))};
  if (held == 0) finding.reason = "Kafka moves no replica to a broker by itself.";
  if (held > 0 && led == 0) {
    finding.reason =
        "A broker becomes a leader only when the old leader fails or stops, or by an election.";
  }
  if (!behind.empty()) {
    finding.remedy = fmt::format("It is outside {}. See: ctl why {}",
                                 counted(std::ssize(behind), "ISR"), behind.front());
  }
  return finding;
}

}  // namespace

Finding explain_silence(const Evidence& evidence, const BrokerStatus& broker) {
  Finding finding;
  if (broker.state != ProcessState::kRunning) {
    finding = explain_halt(evidence, broker);
  } else {
    const shm::Fault* const cut = evidence.cluster.faults.find_cut(raw(broker.id), shm::kRegistry);
    finding = {"silent", fmt::format("Broker {} is cut from the registry.", broker.id),
               evidence.chain_to(cut != nullptr ? evidence.find(cut->cause) : nullptr), "",
               fmt::format("ctl heal {}", broker.id)};
  }
  if (!broker.session) return finding;
  finding.text +=
      evidence.cluster.faults.outage
          ? " Its session cannot end until the registry is back."
          : fmt::format(" Its session ends in {}.", format_duration(broker.session->left));
  finding.reason = (finding.chain.empty() ? finding.reason + " " : "") +
                   "The cluster notices only when its session ends (zookeeper.session.timeout.ms).";
  return finding;
}

void explain_outage(const Evidence& evidence, Explanation& out) {
  const shm::FaultTable& faults = evidence.cluster.faults;
  if (!faults.outage) return;
  out.insert(out.begin(), {"outage", "The registry is down.",
                           evidence.chain_to(evidence.find(faults.outage_cause)),
                           "Records can still be written and read. But no session ends, nobody is "
                           "elected and no ISR changes.",
                           "ctl heal"});
}

void explain_broker(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  if (!evidence.cluster.beats(broker)) out.push_back(explain_silence(evidence, broker));
  const JournalEntry* const expiry = last_of<event::SessionExpired>(evidence, broker.id);
  const JournalEntry* const entry = last_of<event::BrokerRegistered>(evidence, broker.id);
  if (!broker.registered && expiry != nullptr && (entry == nullptr || entry->id < expiry->id)) {
    out.push_back({"no-session", fmt::format("Broker {} has no session.", broker.id),
                   evidence.chain_to(expiry)});
  }
  explain_faults(evidence, broker, out);
  explain_controller_role(evidence, broker, out);
  explain_claims(evidence, broker, out);
  if (broker.registered && broker.process) out.push_back(explain_service(evidence, broker));
}

}  // namespace brokerlab::lab
