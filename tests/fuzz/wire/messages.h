// Every message of the protocol, in every version, for who does not know its type.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/wire/api_key.h"
#include "lab/backends/sim/scheduler.h"

namespace brokerlab::fuzz {

struct Codec {
  // Whether the body can be read. If so it must survive a round trip, and its batches are mended.
  bool (*read)(const Bytes& body, std::int16_t version, bool flexible);
  // A body with one element in each array, and "t" in each string.
  std::string (*sample)(std::int16_t version, bool flexible, sim::Dice& dice, const Uuid& topic);
};

struct Messages {
  wire::Api api;
  Codec request;
  Codec response;
};

[[nodiscard]] const std::vector<Messages>& all_messages();
[[nodiscard]] const Messages* find_messages(wire::ApiKey key, std::int16_t version);

}  // namespace brokerlab::fuzz
