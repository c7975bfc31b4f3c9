// The part of a back end that has the registry's clients which are no brokers.
#pragma once
#include <optional>
#include <string>

#include "lab/cluster/backend.h"

namespace brokerlab::lab {

// The lab's own clients. Every snapshot has their state.
class ZnodeClients {
 public:
  enum class Signal { kStop, kKill, kPause, kResume };

  virtual ~ZnodeClients() = default;
  // It replaces the client that has ended in that slot, if there is one.
  virtual void start(Context& context, const ZnodeClientPlan& plan, EventId cause) = 0;
  virtual void signal(const ZnodeClientStatus& client, Signal signal, EventId cause) = 0;
  // As Nodes::blame.
  virtual void blame(shm::SessionId /*session*/, EventId /*cause*/) {}
};

// The port through which other programs reach the registry, with ZooKeeper's protocol.
class ZooKeeperPort {
 public:
  static constexpr const char* kAnyPort = "auto";
  static constexpr const char* kNoPort = "none";
  struct Status {
    std::int32_t port = 0;
    std::optional<std::int32_t> pid;  // Of the gateway, if it runs.
  };

  virtual ~ZooKeeperPort() = default;
  // `wish` is a number or one of the two words above, and the lab keeps it. Without one, it uses
  // the wish that it has kept. Throws Refused if the port is taken.
  virtual void open(Context& context, const std::optional<std::string>& wish) = 0;
  [[nodiscard]] virtual std::optional<Status> status() = 0;  // Nothing if the lab has no such port.
};

}  // namespace brokerlab::lab
