// The events of the registry's clients that are no brokers: ctl, the lab's own clients, and
// programs that come through the ZooKeeper port.
#pragma once
#include "brokerd/base/event.h"

namespace brokerlab::event {

// The event's `broker` is set if the znode is that broker's registration.
struct ZnodeChanged {
  static constexpr std::string_view kName = "znode-changed";
  std::string path;
  std::string action;  // create, set or delete.
  static void describe(auto& facts, auto& self) {
    facts.field("path", self.path);
    facts.field("action", self.action);
  }
};

// ctl has acted on one of the lab's own clients.
struct ClientAction {
  static constexpr std::string_view kName = "client-action";
  std::string client;
  std::string action;  // start, stop, kill, pause, resume, isolate or heal.
  static void describe(auto& facts, auto& self) {
    facts.field("client", self.client);
    facts.field("action", self.action);
  }
};

struct ClientSession {
  static constexpr std::string_view kName = "client-session";
  std::string client;
  // opened, disconnected, reconnected, closed or expired. It is `lost` when the client learns that.
  std::string change;
  static void describe(auto& facts, auto& self) {
    facts.field("client", self.client);
    facts.field("change", self.change);
  }
};

struct ClientHolds {
  static constexpr std::string_view kName = "client-holds";
  std::string path;
  std::int64_t token = 0;
  static void describe(auto& facts, auto& self) {
    facts.field("path", self.path);
    facts.field("token", self.token);
  }
};

struct ClientWatches {
  static constexpr std::string_view kName = "client-watches";
  std::string path;
  static void describe(auto& facts, auto& self) { facts.field("path", self.path); }
};

struct ClientNotified {
  static constexpr std::string_view kName = "client-notified";
  std::string path;
  static void describe(auto& facts, auto& self) { facts.field("path", self.path); }
};

// A client has asked for something that is beyond a limit, or that the registry lacks.
struct ClientRefused {
  static constexpr std::string_view kName = "client-refused";
  std::string client;
  static void describe(auto& facts, auto& self) { facts.field("client", self.client); }
};

struct ResourceWrite {
  static constexpr std::string_view kName = "resource-write";
  std::string client;
  std::string value;
  std::optional<std::int64_t> token;
  bool accepted = false;
  static void describe(auto& facts, auto& self) {
    facts.field("client", self.client);
    facts.field("value", self.value);
    facts.field("token", self.token);
    facts.field("accepted", self.accepted);
  }
};

}  // namespace brokerlab::event
