// The events of ctl: what the user has done to the lab. No broker records or reads these.
#pragma once
#include <array>

#include "brokerd/base/event.h"

namespace brokerlab::event {

// The facts of every event that cuts links. The two lists pair up: `openers[i]` can no longer
// connect to `acceptors[i]`. Negative ids are the other parties of shm/faults.h.
struct CutLinks {
  BrokerList openers;
  BrokerList acceptors;
  static void describe(auto& facts, auto& self) {
    facts.field("openers", self.openers);
    facts.field("acceptors", self.acceptors);
  }
};

// The facts of a fault of one broker's network or disk.
struct FaultOptions {
  std::string fault;  // Which fault.
  std::int64_t delay_ns = 0;
  std::int64_t bytes_per_second = 0;
  std::int64_t after_bytes = 0;
  static void describe(auto& facts, auto& self) {
    facts.field("fault", self.fault);
    facts.field("delay_ns", self.delay_ns);
    facts.field("bytes_per_second", self.bytes_per_second);
    facts.field("after_bytes", self.after_bytes);
  }
};

struct LabUp {
  static constexpr std::string_view kName = "lab-up";
};

struct LabDown {
  static constexpr std::string_view kName = "lab-down";
};

struct Start {
  static constexpr std::string_view kName = "start";
};

struct Stop {
  static constexpr std::string_view kName = "stop";
};

struct Kill {
  static constexpr std::string_view kName = "kill";
};

struct Pause {
  static constexpr std::string_view kName = "pause";
};

struct Resume {
  static constexpr std::string_view kName = "resume";
};

struct Wipe {
  static constexpr std::string_view kName = "wipe";
};

struct Swap {
  static constexpr std::string_view kName = "swap";
};

struct Powercut {
  static constexpr std::string_view kName = "powercut";
};

struct Isolate {
  static constexpr std::string_view kName = "isolate";
  CutLinks links;
  static void describe(auto& facts, auto& self) { facts.shared(self.links); }
};

struct Cut {
  static constexpr std::string_view kName = "cut";
  BrokerList from;
  BrokerList to;
  CutLinks links;
  static void describe(auto& facts, auto& self) {
    facts.field("from", self.from);
    facts.field("to", self.to);
    facts.shared(self.links);
  }
};

struct Split {
  static constexpr std::string_view kName = "split";
  std::vector<BrokerList> sides;
  CutLinks links;
  static void describe(auto& facts, auto& self) {
    facts.numbered("side_", self.sides);
    facts.shared(self.links);
  }
};

// The two lists pair up: what `senders[i]` sends to `receivers[i]` is delayed.
struct DelayedLinks {
  BrokerList senders;
  BrokerList receivers;
  static void describe(auto& facts, auto& self) {
    facts.field("senders", self.senders);
    facts.field("receivers", self.receivers);
  }
};

struct Slow : FaultOptions {
  static constexpr std::string_view kName = "slow";
  std::optional<DelayedLinks> links;  // Only if it delays links, and not all that one node sends.
  static void describe(auto& facts, auto& self) {
    FaultOptions::describe(facts, self);
    facts.shared(self.links);
  }
};

struct DiskFault : FaultOptions {
  static constexpr std::string_view kName = "disk";
};

struct Trap {
  static constexpr std::string_view kName = "trap";
  std::string fault;
  std::string request;  // The name of the API.
  std::string action;
  bool after = false;  // It springs after the request has been handled.
  static void describe(auto& facts, auto& self) {
    facts.field("fault", self.fault);
    facts.field("request", self.request);
    facts.field("action", self.action);
    facts.field("after", self.after);
  }
};

struct Outage {
  static constexpr std::string_view kName = "outage";
};

struct Heal {
  static constexpr std::string_view kName = "heal";
  BrokerList brokers;
  bool everything = false;
  static void describe(auto& facts, auto& self) {
    facts.field("brokers", self.brokers);
    facts.field("everything", self.everything);
  }
};

// Only in the simulator.
struct Glitch {
  static constexpr std::string_view kName = "glitch";
};

struct Freeze {
  static constexpr std::string_view kName = "freeze";
};

struct Thaw {
  static constexpr std::string_view kName = "thaw";
};

struct Speed {
  static constexpr std::string_view kName = "speed";
};

struct TopicRequested {
  static constexpr std::string_view kName = "topic-requested";
  std::string topic;
  static void describe(auto& facts, auto& self) { facts.field("topic", self.topic); }
};

struct PartitionsRequested {
  static constexpr std::string_view kName = "partitions-requested";
  std::string topic;
  static void describe(auto& facts, auto& self) { facts.field("topic", self.topic); }
};

struct DeletionRequested {
  static constexpr std::string_view kName = "deletion-requested";
  std::string topic;
  static void describe(auto& facts, auto& self) { facts.field("topic", self.topic); }
};

struct ConfigRequested {
  static constexpr std::string_view kName = "config-requested";
};

enum class ElectionType { kPreferred, kUnclean };
inline constexpr std::array<std::string_view, 2> kElectionTypeNames = {"preferred", "unclean"};

struct ElectionRequested {
  static constexpr std::string_view kName = "election-requested";
  std::optional<ElectionType> type;  // None if a journal has one that we do not know.
  static void describe(auto& facts, auto& self) {
    facts.word("type", self.type, kElectionTypeNames);
  }
};

struct ReassignmentRequested {
  static constexpr std::string_view kName = "reassignment-requested";
};

// A setting that a throttle has changed. ctl restores `previous` when it lifts the throttle.
struct SettingChange {
  std::optional<std::string> value;
  std::optional<std::string> previous;
};

struct ThrottleRequested {
  static constexpr std::string_view kName = "throttle-requested";
  std::int64_t bytes_per_second = 0;
  SettingChange follower_rate;
  SettingChange leader_rate;
  SettingChange followers;
  SettingChange leaders;
  static void describe(auto& facts, auto& self) {
    facts.field("bytes_per_second", self.bytes_per_second);
    facts.field("follower.replication.throttled.rate", self.follower_rate.value);
    facts.field("previous.follower.replication.throttled.rate", self.follower_rate.previous);
    facts.field("leader.replication.throttled.rate", self.leader_rate.value);
    facts.field("previous.leader.replication.throttled.rate", self.leader_rate.previous);
    facts.field("follower.replication.throttled.replicas", self.followers.value);
    facts.field("previous.follower.replication.throttled.replicas", self.followers.previous);
    facts.field("leader.replication.throttled.replicas", self.leaders.value);
    facts.field("previous.leader.replication.throttled.replicas", self.leaders.previous);
  }
};

struct ThrottleLifted {
  static constexpr std::string_view kName = "throttle-lifted";
  std::string topic;
  static void describe(auto& facts, auto& self) { facts.field("topic", self.topic); }
};

struct LoadStarted {
  static constexpr std::string_view kName = "load-started";
  std::string topic;
  std::int64_t rate = 0;
  static void describe(auto& facts, auto& self) {
    facts.field("topic", self.topic);
    facts.field("rate", self.rate);
  }
};

struct LoadStopped {
  static constexpr std::string_view kName = "load-stopped";
  std::string topic;
  std::optional<std::int64_t> max_size;  // Only if it has stopped because it reached this size.
  static void describe(auto& facts, auto& self) {
    facts.field("topic", self.topic);
    facts.field("max_size", self.max_size);
  }
};

// A broker's answer has made a load replace its idempotent producer.
struct WriterReplaced {
  static constexpr std::string_view kName = "writer-replaced";
  std::optional<BrokerId> leader;  // As the registry has it, if the answer was about one partition.
  static void describe(auto& facts, auto& self) { facts.field("leader", self.leader); }
};

// A script has acted on one of the user's own programs, or has found that it has ended.
struct App {
  static constexpr std::string_view kName = "app";
  std::string name;
  std::string action;                       // start, stop, kill, pause, resume or end.
  std::optional<std::int64_t> exit_status;  // Only for `end`.
  static void describe(auto& facts, auto& self) {
    facts.field("name", self.name);
    facts.field("action", self.action);
    facts.field("exit_status", self.exit_status);
  }
};

// It is shown in place of any other event of ctl while a mystery conceals that event.
struct Hidden {
  static constexpr std::string_view kName = "hidden";
};

}  // namespace brokerlab::event
