#include "lab/explain/why/claims.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/seam/tap.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/explain/audit/outside_report.h"

namespace brokerlab::lab::claim {
namespace {

std::string say(const Down& that, const Snapshot& cluster) {
  return capitalized(cluster.name(that.broker)) + " is down.";
}

std::string say(const Paused& that, const Snapshot& cluster) {
  return capitalized(cluster.name(that.broker)) + " is paused.";
}

std::string say(const CannotConnect& that) {
  if (that.opener == shm::kClients)
    return fmt::format("Clients cannot connect to broker {}.", that.acceptor);
  if (that.acceptor == shm::kRegistry)
    return fmt::format("Broker {} is cut from the registry.", that.opener);
  if (that.opener == that.acceptor)
    return fmt::format("Broker {} cannot connect to its own port.", that.opener);
  return fmt::format("Broker {} cannot connect to broker {}.", that.opener, that.acceptor);
}

std::string say(const HasFault& that, const Snapshot& cluster) {
  if (that.fault.kind == shm::Fault::Kind::kDelay) {
    return fmt::format(
        "What {} sends to {} is delayed by {}.", cluster.name(BrokerId{that.fault.subject}),
        cluster.name(BrokerId{that.fault.target}), format_duration(Duration{that.fault.delay_ns}));
  }
  return fmt::format("{} has a fault: {}.", capitalized(cluster.name(BrokerId{that.fault.subject})),
                     describe_fault(that.fault));
}

std::string say(const RegistryDown& /*that*/) { return "The registry is down."; }
std::string say(const UnreadableZnode& that) {
  return fmt::format("{} is not as Kafka writes it.", in_quotes(that.path));
}

std::string say(const SessionEnds& that) {
  return that.left ? fmt::format("Its session ends in {}.", format_duration(*that.left))
                   : "Its session cannot end until the registry is back.";
}

std::string say(const NotRegistered& that) {
  return fmt::format("Broker {} is not registered, so the controller gives it no role.",
                     that.broker);
}

std::string say(const KeepsSession& /*that*/) {
  return "It keeps its session, so the controller believes that it is healthy.";
}

std::string say(const HasFaults& that, const Snapshot& cluster) {
  const std::string node = capitalized(cluster.name(that.broker));
  if (that.phrases.empty()) return node + " has a fault on a link to it.";
  return fmt::format("{} has a fault: {}.", node, join(that.phrases, "; "));
}

std::string say(const FolderSwapped& that, const Snapshot& cluster) {
  return fmt::format("{} has the log folder of {}, and will refuse to start with it.",
                     capitalized(cluster.name(that.broker)), cluster.name(that.owner));
}

std::string say(const NeverTold& that) {
  return fmt::format("Broker {} has heard nothing from the controller since it registered.",
                     that.broker);
}

std::string say(const IsController& that) {
  return fmt::format("Broker {} is the controller.", that.broker);
}

std::string say(const BelievesItIsController& that, const Snapshot& cluster) {
  if (cluster.is_kraft())
    return fmt::format("Controller {} still believes that it leads the quorum.", that.broker);
  return fmt::format("Broker {} still believes that it is the controller.", that.broker);
}

std::string say(const NoController& /*that*/) { return "There is no controller."; }

std::string say(const Serves& that, const Snapshot& cluster) {
  return fmt::format("Broker {} is {}. It has {}, and leads {}.", that.broker,
                     cluster.is_kraft() ? "registered and unfenced" : "registered",
                     counted(that.replicas, "replica"), that.leaderships);
}

std::string say(const Leads& that, const Snapshot& cluster) {
  if (that.knows_it)
    return fmt::format("Broker {} leads {}.", that.broker, to_string(that.partition));
  return fmt::format("The {} names broker {} as the leader of {}.",
                     cluster.is_kraft() ? "metadata log" : "registry", that.broker,
                     to_string(that.partition));
}

std::string say(const Offline& that) { return to_string(that.partition) + " is offline."; }

std::string say(const RegistryStillNames& that) {
  return fmt::format("The registry still names broker {} as its leader.", that.broker);
}

std::string say(const IsrIs& that) {
  return fmt::format("Only the ISR, which has {}, is known to have every committed record.",
                     name_brokers(that.isr));
}

std::string say(const AllInRack& that) {
  return fmt::format("All its replicas are in rack {}.", that.rack);
}

std::string say(const PreferredInSync& that) {
  return fmt::format("Broker {} is the preferred leader, and is in the ISR.", that.broker);
}

std::string say(const Zombie& that) {
  return fmt::format("Broker {} still believes that it leads {}.", that.broker,
                     to_string(that.partition));
}

std::string say(const LeaderNotTold& that, const Snapshot& cluster) {
  if (cluster.is_kraft()) {
    return fmt::format("Broker {} has been elected for {}, but does not know that yet.",
                       that.broker, to_string(that.partition));
  }
  return fmt::format("Broker {} has been elected for {}, but has not been told.", that.broker,
                     to_string(that.partition));
}

std::string say(const SilentLeader& that, const Snapshot& cluster) {
  if (cluster.is_kraft())
    return fmt::format("It stays the leader of {} until it is fenced.", to_string(that.partition));
  return fmt::format("Until then it leads {}.", to_string(that.partition));
}

std::string say(const UnreachableLeader& that) {
  return fmt::format("No {} can reach broker {}, and yet it still leads {}.",
                     that.for_clients ? "client" : "follower", that.broker,
                     to_string(that.partition));
}

std::string say(const DidNotAnswer& that) {
  return fmt::format("Broker {} did not answer a client just now, and yet it still leads {}.",
                     that.broker, to_string(that.partition));
}

std::string say(const SlowLeader& that) {
  return fmt::format("Writes to {} are slowed by its leader, broker {}.", to_string(that.partition),
                     that.broker);
}

std::string say(const OutsideIsr& that) {
  return fmt::format("Broker {} is outside the ISR of {}.", that.broker, to_string(that.partition));
}

std::string say(const Behind& that) {
  if (that.records == 0) return "It lacks no record.";
  return fmt::format("It is {} behind.", counted(that.records, "record"));
}

std::string say(const Throttled& that) {
  return fmt::format("The copying of {} is throttled.", to_string(that.partition));
}

std::string say(const MissedEpoch& that) {
  return fmt::format("Broker {} has not taken its role in leader epoch {}.", that.broker,
                     that.epoch);
}

std::string say(const HasOldFolder& that) {
  return fmt::format(
      "Broker {} has a folder {} from an earlier topic with that name, and so refuses its role.",
      that.broker, to_string(that.partition));
}

std::string say(const HinderedInIsr& that) {
  return fmt::format("Broker {} {}, but is still in the ISR of {}.", that.broker,
                     that.is_only_slowed ? "fetches with a delay" : "cannot fetch",
                     to_string(that.partition));
}

std::string say(const AcksAllWaits& that) {
  return fmt::format("acks=all on {} waits for it.", to_string(that.partition));
}

std::string say(const LeaderStillCounts& that) {
  return fmt::format(
      "The leader of {} has not heard that broker {} has left the ISR, and still waits for it.",
      to_string(that.partition), that.broker);
}

std::string say(const IsrChangeOpen& that) {
  return fmt::format("Broker {} has asked for another ISR for {}, and has not been granted it.",
                     that.broker, to_string(that.partition));
}

std::string say(const RefusesAcksAll& that) {
  return to_string(that.partition) + " refuses acks=all with NOT_ENOUGH_REPLICAS.";
}

std::string say(const BelowMinIsr& that) {
  return fmt::format("Its ISR has only {}, and min.insync.replicas is {}.", name_brokers(that.isr),
                     that.min_isr);
}

std::string say(const Lost& that) {
  const WriteRange& range = that.range;
  std::string records = counted(range.count, range.acks == 0 ? "record" : "acknowledged record");
  if (!range.is_exact) records = "at least " + records;
  if (range.client != kClientId) records += " of the client " + shown_client(range.client);
  if (!that.names.empty()) records += ": " + that.names;
  const char* const them = range.count == 1 ? "it" : "them";
  return fmt::format("{} lost {}. ", to_string(that.partition), records) +
         (range.acks == 0 ? fmt::format("The producer had sent {} to broker {} with acks=0.", them,
                                        range.broker)
                          : fmt::format("Broker {} had accepted {} with acks={}.", range.broker,
                                        them, range.acks < 0 ? "all" : std::to_string(range.acks)));
}

std::string say(const MoreLost& that) {
  return fmt::format("Before those, {} lost {}.", to_string(that.partition),
                     counted(that.records, "other record"));
}

std::string say(const MaybeLost& that) { return that.sentence; }

std::string say(const BeganWithout& that) {
  return fmt::format(
      "Broker {} began to lead in leader epoch {}, at offset {}, with a log that lacked what was "
      "lost.",
      that.broker, that.epoch, that.log_end);
}

std::string say(const ElectedUnclean& that) {
  return fmt::format("Broker {} was not in the ISR when it was elected.", that.broker);
}

std::string say(const LostItsData& that) {
  return fmt::format("Broker {} lost its {} after the write.", that.broker,
                     that.by_power_cut ? "power" : "log folder");
}

std::string say(const DidNotLead& that) {
  return fmt::format(
      "At that time broker {} did not believe that it led {}, and so it refused writes.",
      that.broker, to_string(that.partition));
}

std::string say(const TakenBack& that) {
  return fmt::format("{} lost {}{} that broker {} had already sent to the client {}.",
                     to_string(that.partition), that.range.is_exact ? "" : "at least ",
                     counted(that.range.count, "record"), that.range.broker,
                     shown_client(that.range.client));
}

std::string say(const LeftDuplicates& that) {
  return fmt::format("The retries of the client {} have left at least {} in {}.",
                     shown_client(that.client), counted(that.copies, "duplicate"),
                     to_string(that.partition));
}

std::string say(const StillHolds& that) {
  return fmt::format(
      "Broker {} still has a copy. A follower never gives records to its leader, and cuts off what "
      "its leader lacks.",
      that.broker);
}

std::string say(const Unreadable& that) {
  return fmt::format(
      "{} has records that no consumer can read yet, because its high watermark is "
      "still {}.",
      to_string(that.partition), that.high_watermark);
}

std::string say(const RecordsUnknown& that) {
  return fmt::format(
      "{} could not be read just now, so it is not known whether it has lost records.",
      to_string(that.partition));
}

std::string say(const Duplicated& that) {
  return fmt::format("{} holds {} more than once: {}.", to_string(that.partition),
                     counted(std::ssize(that.records), "record"), that.names);
}

std::string say(const Moving& that) {
  return fmt::format("{} is being moved to {}{}.", to_string(that.partition),
                     to_string(that.target),
                     that.awaited.empty() ? "" : ", and waits for " + name_brokers(that.awaited));
}

std::string say(const Deleting& that) {
  return fmt::format(
      "Topic {} is being deleted. Clients no longer see it, but its name is still taken.",
      that.topic);
}

std::string say(const Healthy& that) {
  return fmt::format(
      "Topic {} has {}. Each has a working leader and a full ISR, and no loss or duplicate was "
      "found.",
      that.topic, counted(that.partitions, "partition"));
}

std::string say(const FromOutside& that, const Snapshot& cluster) {
  constexpr const char* kPredicates[] = {"was killed from outside the lab, or crashed",
                                         "got SIGSTOP from outside the lab",
                                         "got SIGTERM or SIGINT from outside the lab",
                                         "had a failure of its disk that the lab did not cause"};
  return fmt::format("{} {}.", capitalized(cluster.name(that.broker)), kPredicates[raw(that.what)]);
}

std::string say(const JournalsEnd& that) {
  return fmt::format(
      "Some events before {:.3f} s are no longer in the journals, so the first cause is not known.",
      in_seconds(that.since.time_since_epoch()));
}

std::string say(const CauseUnknown& that, const Snapshot& cluster) {
  if (that.silent == kNoBroker)
    return "The lab has recorded no cause for this, so the cause is not known.";
  return fmt::format(
      "It is not known why {} was silent before {:.3f} s. The lab did not cause that.",
      cluster.name(that.silent), in_seconds(that.time.time_since_epoch()));
}

std::string say(const Rule& that) { return std::string(that.sentence); }
std::string say(const OfGroup& that) { return say_of_group(that); }
std::string say(const OfTransaction& that) { return say_of_transaction(that); }
std::string say(const OfKraft& that, const Snapshot& cluster) {
  return say_of_kraft(that, cluster);
}

// Most sentences are the same in every cluster.
template <class That>
std::string say(const That& that, const Snapshot& /*cluster*/) {
  return say(that);
}

}  // namespace
}  // namespace brokerlab::lab::claim

namespace brokerlab::lab {

std::string sentences_of(const Claims& claims, const Snapshot& cluster) {
  std::vector<std::string> sentences;
  for (const Claim& each : claims) {
    std::string sentence =
        std::visit([&](const auto& that) { return claim::say(that, cluster); }, each);
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(std::move(sentence));
  }
  return join(sentences, " ");
}

}  // namespace brokerlab::lab
