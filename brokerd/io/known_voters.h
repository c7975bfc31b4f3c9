// The controllers as one node knows them, in the form that the fault table needs.
#pragma once
#include "brokerd/config/broker_config.h"
#include "shm/faults.h"

namespace brokerlab::io {

// A plain broker cannot tell whether the controllers are brokers too. It takes them to be, because
// fewer cuts then apply to them. A cut holds if either end enforces it, and the controller knows.
[[nodiscard]] inline shm::Voters known_voters(const BrokerConfig& config) {
  if (!config.quorum) return {};
  shm::Voters voters{.are_brokers = config.quorum->is_broker};
  for (const auto& [id, endpoint] : config.quorum->voters) voters.ids.push_back(raw(id));
  return voters;
}

}  // namespace brokerlab::io
