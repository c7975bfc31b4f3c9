// What consumers put in the bytes that they pass to each other through their coordinator. Only the
// start is declared, which all versions share.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

inline constexpr std::string_view kConsumerProtocolType = "consumer";

struct ConsumerSubscription {
  std::int16_t version = 0;
  std::vector<std::string> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.topics);
  }
};

struct ConsumerAssignment {
  std::int16_t version = 0;
  std::vector<Topic<std::int32_t>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
