// When each claim of `why` is true. A claim without a check here does not compile.
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "brokerd/log/meta_properties.h"
#include "lab/cluster/event_query.h"
#include "lab/search/seeded/why/group_checks.h"
#include "lab/search/seeded/why/kraft_checks.h"
#include "lab/search/seeded/why/truth.h"

namespace brokerlab::sim {
namespace {

namespace claim = lab::claim;

class ClaimChecks {
 public:
  explicit ClaimChecks(const Truth& truth) : truth_(truth), cluster_(truth.simulation.cluster) {}

  bool operator()(const claim::Down& that) const { return cluster_.host(that.broker) == nullptr; }
  bool operator()(const claim::Paused& that) const {
    return cluster_.host(that.broker) != nullptr && !truth_.runs(that.broker);
  }
  bool operator()(const claim::CannotConnect& that) const {
    return truth_.faults.find_cut(that.opener, that.acceptor) != nullptr;
  }
  bool operator()(const claim::HasFault& that) const {
    return std::ranges::count(truth_.faults.faults, that.fault) > 0;
  }
  bool operator()(const claim::RegistryDown& /*that*/) const {
    return truth_.faults.outage && !truth_.is_kraft();
  }
  // A search edits no znode.
  bool operator()(const claim::UnreadableZnode& /*that*/) const { return false; }

  bool operator()(const claim::SessionEnds& that) const {
    if (truth_.is_kraft()) {
      return !truth_.sends_heartbeats(that.broker) && that.left &&
             that.left == truth_.session_left(that.broker);
    }
    const auto sessions = cluster_.world().registry.sessions();
    const auto session =
        std::ranges::find(sessions, actor_name(that.broker), &shm::SessionStatus::owner);
    return session != sessions.end() && !truth_.sends_heartbeats(that.broker) &&
           that.left == (truth_.faults.outage ? std::nullopt : std::optional(session->left));
  }
  bool operator()(const claim::NotRegistered& that) const {
    return !truth_.image.brokers.contains(that.broker) && !truth_.is_fenced(that.broker);
  }
  bool operator()(const claim::KeepsSession& that) const {
    return truth_.image.brokers.contains(that.broker) && truth_.sends_heartbeats(that.broker);
  }
  bool operator()(const claim::HasFaults& that) const {
    return std::ranges::any_of(truth_.faults.faults, [&](const shm::Fault& fault) {
      return fault.subject == raw(that.broker) ||
             (fault.has_target() && fault.target == raw(that.broker));
    });
  }
  bool operator()(const claim::FolderSwapped& that) const {
    const auto& files = cluster_.machine(that.broker).drive.files;
    const auto file = files.find(kMetaPropertiesFile);
    return file != files.end() &&
           file->second->bytes.find(".id=" + std::to_string(raw(that.owner)) + '\n') !=
               std::string::npos;
  }
  bool operator()(const claim::NeverTold& that) const {
    const auto view = cluster_.view(that.broker);
    return view && view->controller == kNoBroker;
  }
  bool operator()(const claim::IsController& that) const {
    return truth_.image.controller == that.broker;
  }
  bool operator()(const claim::BelievesItIsController& that) const {
    const auto view = cluster_.view(that.broker);
    const bool believes =
        view && (view->quorum ? view->quorum->role == QuorumRole::kLeader : view->is_controller);
    return believes && truth_.image.controller != that.broker;
  }
  bool operator()(const claim::NoController& /*that*/) const {
    return truth_.image.controller == kNoBroker;
  }
  bool operator()(const claim::Serves& that) const {
    const auto held = truth_.image.partitions_on(that.broker);
    return truth_.image.brokers.contains(that.broker) && std::ssize(held) == that.replicas &&
           std::ranges::count(held, that.broker, &PartitionImage::leader) == that.leaderships;
  }

  bool operator()(const claim::Leads& that) const {
    return is_recorded_leader(that) && that.knows_it == believes_it_leads(that);
  }
  bool operator()(const claim::Offline& that) const { return truth_.is_offline(recorded(that)); }
  bool operator()(const claim::RegistryStillNames& that) const {
    return recorded(that).leader() == that.broker;
  }
  bool operator()(const claim::IsrIs& that) const {
    return recorded(that).state && recorded(that).state->isr == that.isr;
  }
  bool operator()(const claim::AllInRack& that) const {
    return std::ranges::all_of(recorded(that).replicas(), [&](BrokerId id) {
      const Properties& settings = cluster_.machine(id).settings;
      return settings.contains("broker.rack") && settings.at("broker.rack") == that.rack;
    });
  }
  bool operator()(const claim::PreferredInSync& that) const {
    return recorded(that).replicas().front() == that.broker && is_in_isr(that);
  }
  bool operator()(const claim::Zombie& that) const {
    return believes_it_leads(that) && recorded(that).leader() != that.broker;
  }
  bool operator()(const claim::LeaderNotTold& that) const {
    return is_recorded_leader(that) && !believes_it_leads(that);
  }
  bool operator()(const claim::SilentLeader& that) const {
    return is_recorded_leader(that) && !truth_.sends_heartbeats(that.broker);
  }
  bool operator()(const claim::UnreachableLeader& that) const {
    const auto is_cut = [&](shm::Party from) {
      return truth_.faults.find_cut(from, raw(that.broker)) != nullptr;
    };
    const auto cannot_fetch = [&](BrokerId id) {
      return !truth_.image.brokers.contains(id) || is_cut(raw(id));
    };
    return is_recorded_leader(that) &&
           (that.for_clients ? is_cut(shm::kClients)
                             : std::ranges::all_of(without(recorded(that).replicas(), that.broker),
                                                   cannot_fetch));
  }
  bool operator()(const claim::DidNotAnswer& that) const { return is_recorded_leader(that); }
  bool operator()(const claim::SlowLeader& that) const {
    return is_recorded_leader(that) && is_slowed(that.broker);
  }

  bool operator()(const claim::OutsideIsr& that) const {
    return contains(recorded(that).replicas(), that.broker) && !is_in_isr(that);
  }
  bool operator()(const claim::Behind& that) const {
    const Partition* const leader = truth_.leader(that.partition);
    if (leader == nullptr) return false;
    const auto& leaders = truth_.copies(leader->leader(), that.partition);
    const auto& own = truth_.copies(that.broker, that.partition);
    const auto lacking = std::ranges::count_if(
        leaders, [&](const auto& record) { return !own.contains(record.first); });
    LogMirror log(cluster_.machine(that.broker).drive, that.partition);
    return lacking <= that.records && leader->log().end() - log.records().end() == that.records;
  }
  bool operator()(const claim::Throttled& that) const {
    const auto settings = truth_.image.topic_settings.find(that.partition.topic);
    return settings != truth_.image.topic_settings.end() &&
           std::ranges::any_of(settings->second, [](const auto& setting) {
             return setting.first.ends_with("throttled.replicas");
           });
  }
  bool operator()(const claim::MissedEpoch& that) const {
    const Partition* const own = truth_.replica(that.broker, that.partition);
    return recorded(that).state->leader_epoch == that.epoch &&
           (own == nullptr || own->leader_epoch() < that.epoch);
  }
  bool operator()(const claim::HasOldFolder& that) const {
    const auto& files = cluster_.machine(that.broker).drive.files;
    const auto file = files.find(to_string(that.partition) + "/partition.metadata");
    return file != files.end() &&
           file->second->bytes.find(to_string(truth_.image.topics.at(that.partition.topic).id)) ==
               std::string::npos;
  }
  bool operator()(const claim::HinderedInIsr& that) const {
    return is_in_isr(that) && is_awaited(that);
  }
  bool operator()(const claim::AcksAllWaits& that) const {
    return is_awaited(that) && !truth_.runs(that.broker);
  }
  bool operator()(const claim::LeaderStillCounts& that) const {
    return is_awaited(that) && !is_in_isr(that);
  }
  bool operator()(const claim::IsrChangeOpen& that) const {
    return believes_it_leads(that) &&
           truth_.replica(that.broker, that.partition)->leadership()->proposed_isr;
  }
  bool operator()(const claim::RefusesAcksAll& that) const {
    return truth_.leader(that.partition) != nullptr &&
           truth_.leader(that.partition)->is_under_min_isr();
  }
  bool operator()(const claim::BelowMinIsr& that) const {
    const Partition* const leader = truth_.leader(that.partition);
    return leader != nullptr && leader->leadership()->isr == that.isr &&
           leader->policy().min_isr == that.min_isr;
  }

  bool operator()(const claim::Lost& that) const {
    const auto acknowledged = truth_.acknowledged(that.partition);
    const auto& kept = truth_.copies(recorded(that).leader(), that.partition);
    return std::ssize(that.range.records) == that.range.count &&
           std::ranges::all_of(that.range.records, [&](const lab::RecordId& id) {
             return acknowledged.contains(id) && !kept.contains(id);
           });
  }
  bool operator()(const claim::MoreLost& that) const {
    const auto& kept = truth_.copies(recorded(that).leader(), that.partition);
    return that.records < std::ranges::count_if(
                              truth_.acknowledged(that.partition),
                              [&](const auto& write) { return !kept.contains(write.first); });
  }
  bool operator()(const claim::MaybeLost& /*that*/) const {
    return false;
  }  // The simulator has no outside client.
  bool operator()(const claim::TakenBack& /*that*/) const { return false; }
  bool operator()(const claim::LeftDuplicates& /*that*/) const { return false; }
  bool operator()(const claim::DidNotLead& that) const {
    bool led = false;
    for (const JournalEntry& entry : cluster_.world().journal.entries()) {
      if (entry.time > that.time || lab::subject_of(entry) != that.broker) continue;
      const EventDetails& what = entry.event.what;
      if (what.is<event::BrokerStarting>()) led = false;
      if (entry.event.partition == that.partition &&
          what.is<event::BecameLeader, event::BecameFollower>())
        led = what.is<event::BecameLeader>();
    }
    return !led;
  }
  bool operator()(const claim::BeganWithout& that) const {
    return has_happened<event::BecameLeader>(
        that.broker, [&](const JournalEntry& entry, const event::BecameLeader& began) {
          return entry.event.partition == that.partition && began.leader_epoch == that.epoch &&
                 began.log_end == that.log_end;
        });
  }
  bool operator()(const claim::ElectedUnclean& that) const {
    return has_happened<event::LeaderElected>(
        that.broker, [&](const JournalEntry& entry, const event::LeaderElected& election) {
          return entry.event.partition == that.partition &&
                 election.change.leader_epoch == that.epoch && event::is_unclean(election.strategy);
        });
  }
  bool operator()(const claim::LostItsData& that) const {
    const auto is_after = [&](const JournalEntry& entry, const auto& /*facts*/) {
      return entry.time >= that.after;
    };
    return that.by_power_cut ? has_happened<event::Powercut>(that.broker, is_after)
                             : has_happened<event::Wipe>(that.broker, is_after) ||
                                   has_happened<event::Swap>(that.broker, is_after);
  }
  bool operator()(const claim::StillHolds& that) const {
    const auto& own = truth_.copies(that.broker, that.partition);
    return std::ranges::all_of(that.range.records,
                               [&](const lab::RecordId& id) { return own.contains(id); });
  }
  bool operator()(const claim::Unreadable& that) const {
    return truth_.above_high_watermark(that.partition) > 0 &&
           truth_.leader(that.partition)->log().high_watermark() == that.high_watermark;
  }
  // It may not be an excuse: a leader that nothing hinders can be read.
  bool operator()(const claim::RecordsUnknown& that) const {
    const BrokerId leader = recorded(that).leader();
    return truth_.leader(that.partition) == nullptr || !truth_.runs(leader) || is_slowed(leader) ||
           cluster_.view(leader)->state < BrokerState::kRunning ||
           truth_.faults.find_cut(shm::kClients, raw(leader)) != nullptr;
  }
  bool operator()(const claim::Duplicated& that) const {
    const auto& kept = truth_.copies(recorded(that).leader(), that.partition);
    return std::ranges::all_of(that.records, [&](const lab::RecordId& id) {
      return kept.contains(id) && kept.at(id).size() > 1;
    });
  }

  bool operator()(const claim::Moving& that) const {
    const PartitionImage& partition = recorded(that);
    return partition.assignment.is_moving() &&
           std::ranges::all_of(partition.replicas(), [&](BrokerId id) {
             const bool stays = !contains(partition.assignment.removing, id);
             const bool is_synced = partition.state && contains(partition.state->isr, id);
             const bool counts =
                 !truth_.is_kraft() || contains(partition.assignment.adding, id) ||
                 partition.assignment.adding.size() < partition.assignment.removing.size();
             return contains(that.target, id) == stays &&
                    contains(that.awaited, id) == (stays && counts && !is_synced);
           });
  }
  bool operator()(const claim::Deleting& that) const {
    return truth_.image.hidden_topics.contains(that.topic);
  }
  bool operator()(const claim::Healthy& that) const {
    return std::ssize(truth_.image.topics.at(that.topic).partitions) == that.partitions &&
           std::ranges::none_of(truth_.troubles(), [&](const Trouble& trouble) {
             return trouble.partition.topic == that.topic;
           });
  }

  // Here the lab causes everything, and the journal keeps everything.
  bool operator()(const claim::FromOutside& /*that*/) const { return false; }
  bool operator()(const claim::JournalsEnd& /*that*/) const { return false; }
  bool operator()(const claim::CauseUnknown& /*that*/) const { return false; }
  bool operator()(const claim::Rule& /*that*/) const { return true; }
  bool operator()(const claim::OfGroup& that) const { return holds_of_group(truth_, that); }
  bool operator()(const claim::OfKraft& that) const { return holds_of_kraft(truth_, that); }
  bool operator()(const claim::OfTransaction& /*that*/) const {
    return false;  // The search begins no transaction, so nothing can be true of one.
  }

 private:
  [[nodiscard]] const PartitionImage& recorded(const auto& that) const {
    return truth_.image.topics.at(that.partition.topic).partitions.at(that.partition.index);
  }
  [[nodiscard]] bool is_recorded_leader(const auto& that) const {
    return recorded(that).leader() == that.broker && !truth_.is_offline(recorded(that));
  }
  [[nodiscard]] bool is_in_isr(const auto& that) const {
    return recorded(that).state && contains(recorded(that).state->isr, that.broker);
  }
  [[nodiscard]] bool believes_it_leads(const auto& that) const {
    const Partition* const own = truth_.replica(that.broker, that.partition);
    return own != nullptr && own->is_leader();
  }
  [[nodiscard]] bool is_awaited(const auto& that) const {
    const Partition* const leader = truth_.leader(that.partition);
    return leader != nullptr && contains(maximal_isr(*leader->leadership()), that.broker);
  }
  [[nodiscard]] bool is_slowed(BrokerId broker) const {
    return truth_.faults.find(shm::Fault::Kind::kSlow, raw(broker)) != nullptr ||
           truth_.faults.find(shm::Fault::Kind::kDiskSlow, raw(broker)) != nullptr;
  }
  template <class Kind, class Test>
  [[nodiscard]] bool has_happened(BrokerId broker, const Test& test) const {
    return std::ranges::any_of(cluster_.world().journal.entries(), [&](const JournalEntry& entry) {
      return entry.event.what.is<Kind>() && lab::subject_of(entry) == broker &&
             test(entry, *entry.event.what.as<Kind>());
    });
  }

  const Truth& truth_;
  Cluster& cluster_;
};

template <class That, class... Kinds>
constexpr bool kIsOneOf = (std::is_same_v<That, Kinds> || ...);

}  // namespace

bool holds(const Truth& truth, const lab::Claim& claim) {
  return std::visit(ClaimChecks(truth), claim);
}

std::optional<Trouble> trouble_in(const lab::Claim& claim) {
  using namespace lab::claim;
  using enum Trouble::Kind;
  return std::visit(
      []<class That>(const That& that) -> std::optional<Trouble> {
        if constexpr (kIsOneOf<That, Down, Paused>)
          return Trouble{.kind = kSilent, .broker = that.broker};
        if constexpr (kIsOneOf<That, CannotConnect>)
          return Trouble{.kind = kSilent, .broker = BrokerId{that.opener}};
        if constexpr (kIsOneOf<That, Offline>) return Trouble{kOffline, that.partition};
        if constexpr (kIsOneOf<That, Zombie>) return Trouble{kZombie, that.partition, that.broker};
        if constexpr (kIsOneOf<That, OutsideIsr>)
          return Trouble{kOutsideIsr, that.partition, that.broker};
        if constexpr (kIsOneOf<That, LeaderNotTold, SilentLeader, UnreachableLeader, SlowLeader,
                               HinderedInIsr, AcksAllWaits, LeaderStillCounts, IsrChangeOpen,
                               RefusesAcksAll>)
          return Trouble{kWriteFails, that.partition};
        if constexpr (kIsOneOf<That, Unreadable>) return Trouble{kUnreadable, that.partition};
        if constexpr (kIsOneOf<That, Lost>) return Trouble{kLost, that.partition};
        if constexpr (kIsOneOf<That, Duplicated>) return Trouble{kDuplicated, that.partition};
        if constexpr (kIsOneOf<That, Moving>) return Trouble{kMoving, that.partition};
        if constexpr (kIsOneOf<That, Deleting>) return Trouble{kDeleting, {that.topic, 0}};
        if constexpr (kIsOneOf<That, OfGroup>) return group_trouble_in(that);
        if constexpr (kIsOneOf<That, OfKraft>) return kraft_trouble_in(that);
        return std::nullopt;
      },
      claim);
}

}  // namespace brokerlab::sim
