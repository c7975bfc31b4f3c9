// The fault table: what the lab is doing to its brokers' networks and disks.
#pragma once
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "shm/event_id.h"

namespace brokerlab::shm {

// One end of a link: a node's id, or one of these.
using Party = std::int32_t;
inline constexpr Party kPeers = -1;  // Every broker but the one at the other end.
inline constexpr Party kClients = -2;
inline constexpr Party kRegistry = -3;  // In KRaft mode, it stands for the controllers.
// The registry's clients that are no brokers, and that can be isolated, count down from here.
inline constexpr Party kFirstZnodeClient = -100;

// The controllers of a cluster in KRaft mode. With ZooKeeper there are none.
struct Voters {
  std::vector<Party> ids;
  bool are_brokers = false;  // Each of them is a combined node.

  [[nodiscard]] bool has(Party node) const;
  [[nodiscard]] bool is_broker(Party node) const {
    return node >= 0 && (are_brokers || !has(node));
  }
};

struct Fault {
  enum class Kind : std::int32_t { kCut, kSlow, kDiskFull, kDiskBroken, kDiskSlow, kTrap, kDelay };
  enum class Action : std::int32_t { kHangup, kKill, kPause, kIsolate };

  Kind kind = Kind::kCut;
  Party subject = 0;  // The broker that has the fault. For a cut, whoever opens the connection.
  Party target = 0;   // For a cut, whoever would accept it. For a delay, the node that receives.
  std::int32_t request_key = 0;       // The kind of request that springs a trap.
  Action action = Action::kHangup;    // What the trap does.
  std::int32_t after_handling = 0;    // 1: the trap springs when the reply would be sent.
  std::int64_t delay_ns = 0;          // Slow: added to all that the broker sends, or to each write.
  std::int64_t bytes_per_second = 0;  // Slow: 0 is no limit.
  std::int64_t after_bytes = 0;       // A disk fault begins once this much more has been written.
  EventId cause = EventId::kNone;
  bool operator==(const Fault&) const = default;

  [[nodiscard]] bool has_target() const { return kind == Kind::kCut || kind == Kind::kDelay; }
};

// All that is known of a kind of fault. Real disks and simulated ones take their errors from here,
// and the lab takes its words.
struct FaultKind {
  Fault::Kind kind;
  std::string_view name;   // In journals. The command `disk` offers those that begin with "disk-".
  std::string_view label;  // For people.
  int write_error = 0;     // The errno that a write gets.
  int read_error = 0;

  [[nodiscard]] constexpr bool is_of_disk() const { return name.starts_with("disk-"); }
};

// If a disk has several faults, the first gives the error.
inline constexpr FaultKind kFaultKinds[] = {
    {Fault::Kind::kCut, "cut", "cut"},
    {Fault::Kind::kSlow, "slow", "slow network"},
    {Fault::Kind::kDiskFull, "disk-full", "disk full", ENOSPC},
    {Fault::Kind::kDiskBroken, "disk-broken", "disk broken", EIO, EIO},
    {Fault::Kind::kDiskSlow, "disk-slow", "disk slow"},
    {Fault::Kind::kTrap, "trap", "trap"},
    {Fault::Kind::kDelay, "delay", "delay"},
};

[[nodiscard]] const FaultKind& kind_of(const Fault& fault);
[[nodiscard]] const FaultKind* find_fault_kind(std::string_view name);

inline constexpr std::size_t kFaultsMax = 1024;  // One more is refused.

struct FaultTable {
  std::vector<Fault> faults;
  // Nobody reaches the registry, and session time stands still. In KRaft mode, no broker reaches
  // a controller.
  bool outage = false;
  EventId outage_cause = EventId::kNone;

  // The cut that drops connections which `opener` opens to a broker's port or to the registry, if
  // there is one.
  [[nodiscard]] const Fault* find_cut(Party opener, Party acceptor) const;
  [[nodiscard]] const Fault* find(Fault::Kind kind, Party subject) const;
  // The delay of all that one node sends to another, whichever of them has opened the connection.
  [[nodiscard]] const Fault* find_delay(Party sender, Party receiver) const;
  // What delays add to a request from one of these nodes to the other, and to its reply.
  [[nodiscard]] std::int64_t round_trip_delay_ns(Party one, Party other) const;
  // The fault that makes this broker's writes fail now, or its reads, and the error that they get.
  struct DiskFailure {
    int error = 0;
    EventId cause = EventId::kNone;
  };
  [[nodiscard]] DiskFailure write_failure(Party broker) const;
  [[nodiscard]] DiskFailure read_failure(Party broker) const;
  [[nodiscard]] bool reaches_registry(Party broker) const;

  // These three are about the connections that `opener` opens to a controller's port.
  [[nodiscard]] bool drops_to_controller(const Fault& fault, Party opener, Party controller,
                                         const Voters& voters) const;
  [[nodiscard]] const Fault* find_controller_cut(Party opener, Party controller,
                                                 const Voters& voters) const;
  [[nodiscard]] bool reaches_controller(Party opener, Party controller, const Voters& voters) const;

  // The cut that has exactly these two ends, if there is one.
  [[nodiscard]] const Fault* named_cut(Party opener, Party acceptor) const;
  // Cuts a node from its peers, its clients and the registry.
  void isolate(Party broker, EventId cause);
};

}  // namespace brokerlab::shm
