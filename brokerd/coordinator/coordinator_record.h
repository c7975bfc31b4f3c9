// A record of __consumer_offsets or __transaction_state.
#pragma once
#include <optional>
#include <string>

namespace brokerlab {

// The latest record with a key gives its value, and one with no value deletes it.
struct CoordinatorRecord {
  std::string key;
  std::optional<std::string> value;
};

}  // namespace brokerlab
