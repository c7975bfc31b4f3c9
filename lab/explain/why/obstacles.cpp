#include "lab/explain/why/obstacles.h"

#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/fault_history.h"
#include "lab/cluster/faults.h"

namespace brokerlab::lab {
namespace {

using Action = shm::Fault::Action;

bool is_sprung_trap(const EventSearch& events, const JournalEntry& entry, Action action) {
  if (!entry.event.what.is<event::TrapSprung>()) return false;
  const JournalEntry* const cause = events.find(entry.event.cause);
  const auto trap = cause != nullptr ? cause->event.what.as<event::Trap>() : std::nullopt;
  return trap && trap->action == trap_action_names().at(raw(action));
}

// Makes the query begin at the last event of `restarts` before that time. What came earlier no
// longer has an effect.
void begin_at_last(const EventSearch& events, EventQuery& query, const EventQuery& restarts,
                   Instant time, const EventSearch::Test& test = {}) {
  const JournalEntry* const found = events.last(restarts, [&](const JournalEntry& entry) {
    return entry.time < time && (!test || test(entry));
  });
  if (found != nullptr) query.after = found->id;
}

void add_once(Obstacles& obstacles, const Obstacle& obstacle) {
  const auto is_same = [&](const Obstacle& other) { return other.cause == obstacle.cause; };
  if (std::ranges::none_of(obstacles, is_same)) obstacles.push_back(obstacle);
}

}  // namespace

Obstacles operator+(Obstacles some, const Obstacles& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

bool only_slow(const Obstacles& obstacles) {
  return std::ranges::all_of(obstacles, &Obstacle::only_slows);
}

Obstacles worst_of(Obstacles obstacles) {
  if (!only_slow(obstacles))
    std::erase_if(obstacles, [](const Obstacle& each) { return each.only_slows(); });
  return obstacles;
}

const JournalEntry* lab_down_since_start(const Evidence& evidence, BrokerId broker,
                                         std::optional<EventId> before) {
  const JournalEntry* const start = evidence.events.last(
      {.kinds = kinds_of<event::BrokerStarting>(), .subject = broker, .before = before});
  return evidence.events.first({.kinds = kinds_of<event::LabDown>(),
                                .after = start != nullptr ? start->id : EventId::kNone,
                                .before = before});
}

const JournalEntry* end_of_process_before(const Evidence& evidence, const JournalEntry& start) {
  using namespace event;
  const EventSearch& events = evidence.events;
  EventQuery query{
      .kinds = kinds_of<BrokerStarting>(), .subject = subject_of(start), .before = start.id};
  const JournalEntry* const earlier = events.last(query);
  if (earlier == nullptr) return nullptr;
  query.after = earlier->id;
  query.kinds =
      kinds_of<Kill, Powercut, BrokerStopped, BrokerHalted, StartRefused, Crashed, TrapSprung>();
  const JournalEntry* const end = events.first(query, [&](const JournalEntry& entry) {
    return !entry.event.what.is<TrapSprung>() || is_sprung_trap(events, entry, Action::kKill);
  });
  return end != nullptr ? end : lab_down_since_start(evidence, subject_of(start), start.id);
}

ObstacleFinder::ObstacleFinder(const Evidence& evidence)
    : evidence_(evidence),
      is_present_(true),
      from_(Instant::max()),
      to_(Instant::max()),
      tables_{evidence.cluster.faults} {}

ObstacleFinder::ObstacleFinder(const Evidence& evidence, Instant from, Instant to)
    : evidence_(evidence), is_present_(false), from_(from), to_(to) {
  using namespace event;
  EventQuery query{kinds_of<Isolate, Cut, Split, Slow, DiskFault, Trap, TrapSprung, Outage, Heal,
                            LabUp, LabDown>()};
  begin_at_last(evidence.events, query, {kinds_of<Heal, LabUp, LabDown>()}, from,
                [](const JournalEntry& entry) {
                  return entry.event.what.as<Heal>().value_or(Heal{.everything = true}).everything;
                });
  shm::FaultTable table;
  (void)evidence.events.first(query, [&](const JournalEntry& entry) {
    if (entry.time > to) return true;
    if (entry.time >= from) tables_.push_back(table);
    replay_faults(table, entry);
    return false;
  });
  tables_.push_back(table);
}

// If a broker is stopped twice, as by a kill and then a power cut, the first is the cause.
Obstacles ObstacleFinder::recorded_halts(BrokerId broker) const {
  using namespace event;
  const EventSearch& events = evidence_.events;
  EventQuery query{.kinds = kinds_of<BrokerStarting, Kill, Powercut, BrokerStopped, BrokerHalted,
                                     StartRefused, Crashed, TrapSprung, Pause, Resume>(),
                   .subject = broker};
  begin_at_last(events, query, {.kinds = kinds_of<BrokerStarting>(), .subject = broker}, from_);
  Obstacles found;
  std::optional<Obstacle> halt;
  (void)events.first(query, [&](const JournalEntry& entry) {
    if (entry.time > to_) return true;
    if (halt && entry.time >= from_) add_once(found, *halt);
    const EventDetails& what = entry.event.what;
    const bool is_down = halt && std::holds_alternative<claim::Down>(halt->claim);
    if (what.is<BrokerStarting>() || (what.is<Resume>() && !is_down)) {
      halt.reset();
    } else if (what.is<Pause>() || is_sprung_trap(events, entry, Action::kPause)) {
      if (!halt) halt = {claim::Paused{broker}, entry.id};
    } else if (!what.is<TrapSprung>() || is_sprung_trap(events, entry, Action::kKill)) {
      if (!is_down) halt = {claim::Down{broker}, entry.id};
    }
    return false;
  });
  if (halt) add_once(found, *halt);
  return found;
}

Obstacles ObstacleFinder::halting(BrokerId broker) const {
  if (!is_present_) return recorded_halts(broker);
  const BrokerStatus* const status = evidence_.cluster.find(broker);
  if (status != nullptr && status->state == ProcessState::kRunning) return {};
  const bool is_paused = status != nullptr && status->state == ProcessState::kPaused;
  Obstacle halt{is_paused ? Claim(claim::Paused{broker}) : claim::Down{broker}};
  for (const Obstacle& recorded : recorded_halts(broker)) {
    if (recorded.claim.index() == halt.claim.index()) halt.cause = recorded.cause;
  }
  if (halt.cause != EventId::kNone || is_paused) return {halt};
  if (const JournalEntry* down = lab_down_since_start(evidence_, broker)) halt.cause = down->id;
  return {halt};
}

Obstacles ObstacleFinder::slowing(BrokerId broker) const {
  Obstacles found;
  for (const shm::FaultTable& table : tables_) {
    for (const auto kind : {shm::Fault::Kind::kSlow, shm::Fault::Kind::kDiskSlow}) {
      if (const shm::Fault* fault = table.find(kind, raw(broker)))
        add_once(found, {claim::HasFault{*fault}, fault->cause});
    }
  }
  return found;
}

Obstacles ObstacleFinder::delaying(BrokerId node, const BrokerList& others) const {
  Obstacles found;
  for (const shm::FaultTable& table : tables_) {
    for (const BrokerId other : others) {
      for (const shm::Fault* fault :
           {table.find_delay(raw(node), raw(other)), table.find_delay(raw(other), raw(node))}) {
        if (fault != nullptr) add_once(found, {claim::HasFault{*fault}, fault->cause});
      }
    }
  }
  return found;
}

Obstacles ObstacleFinder::outage() const {
  const Claim what =
      evidence_.cluster.is_kraft() ? Claim(claim::ControllersOutOfReach{}) : claim::RegistryDown{};
  Obstacles found;
  for (const shm::FaultTable& table : tables_) {
    if (table.outage) add_once(found, {what, table.outage_cause});
  }
  return found;
}

// Several faults may cut one link. Each is enough alone, so each is named.
Obstacles ObstacleFinder::cut(shm::Party opener, shm::Party acceptor) const {
  Obstacles found;
  for (const shm::FaultTable& table : tables_) {
    for (const shm::Fault& fault : table.faults) {
      if (shm::FaultTable{{fault}}.find_cut(opener, acceptor) != nullptr)
        add_once(found, {claim::CannotConnect{opener, acceptor}, fault.cause});
    }
  }
  return found;
}

Obstacles ObstacleFinder::silencing(BrokerId broker) const {
  const Snapshot& cluster = evidence_.cluster;
  if (!cluster.is_kraft()) return halting(broker) + cut(raw(broker), shm::kRegistry);
  const BrokerStatus* const node = cluster.find(broker);
  if (node != nullptr && !node->is_broker) return halting(broker);
  return halting(broker) + waiting_to_register(broker) + cut_from_active(broker);
}

Obstacles ObstacleFinder::telling(BrokerId controller, BrokerId broker) const {
  if (!evidence_.cluster.is_kraft()) return between(controller, broker);
  return halting(broker) + cut_from_active(broker) + against_quorum() + slowing(broker) +
         delaying(broker, quorum_leaders());
}

Obstacles ObstacleFinder::between(shm::Party opener, BrokerId acceptor) const {
  Obstacles found = halting(acceptor) + waiting_to_register(acceptor) + cut(opener, raw(acceptor)) +
                    slowing(acceptor);
  if (opener == shm::kClients || opener == raw(acceptor)) return found;
  return halting(BrokerId{opener}) + found + slowing(BrokerId{opener}) +
         delaying(BrokerId{opener}, {acceptor});
}

}  // namespace brokerlab::lab
