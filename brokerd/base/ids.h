// The numbers and names that Kafka counts with. Each has a type of its own, so that an epoch
// cannot be passed for an offset. -1 means "none" or "unknown", as it does on the wire.
#pragma once
#include <compare>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace brokerlab {

enum class BrokerId : std::int32_t {};
enum class Offset : std::int64_t {};
enum class LeaderEpoch : std::int32_t {};      // Rises with each decision of the controller.
enum class PartitionEpoch : std::int32_t {};   // Rises with those, and with each ISR change.
enum class ControllerEpoch : std::int32_t {};  // Rises with each election of a controller.
enum class BrokerEpoch : std::int64_t {};      // Rises each time a broker registers.

inline constexpr BrokerId kNoBroker{-1};
inline constexpr Offset kNoOffset{-1};
inline constexpr LeaderEpoch kNoLeaderEpoch{-1};
inline constexpr BrokerEpoch kNoBrokerEpoch{-1};

template <class Enum>
  requires std::is_enum_v<Enum>
[[nodiscard]] constexpr auto raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

// The value that follows.
template <class Enum>
[[nodiscard]] constexpr Enum after(Enum value) {
  return Enum{raw(value) + 1};
}

constexpr Offset operator+(Offset offset, std::int64_t count) {
  return Offset{raw(offset) + count};
}
constexpr std::int64_t operator-(Offset left, Offset right) { return raw(left) - raw(right); }

// These let fmt print them as numbers.
constexpr auto format_as(BrokerId value) { return raw(value); }
constexpr auto format_as(Offset value) { return raw(value); }
constexpr auto format_as(LeaderEpoch value) { return raw(value); }
constexpr auto format_as(PartitionEpoch value) { return raw(value); }
constexpr auto format_as(ControllerEpoch value) { return raw(value); }
constexpr auto format_as(BrokerEpoch value) { return raw(value); }

// Replica lists and ISRs. The order matters: elections go by the order of the replica list.
using BrokerList = std::vector<BrokerId>;
[[nodiscard]] bool contains(const BrokerList& brokers, BrokerId broker);
[[nodiscard]] BrokerList without(BrokerList brokers, BrokerId broker);
[[nodiscard]] std::string to_string(const BrokerList& brokers);  // "2,3,1", or "none".

struct TopicPartition {
  std::string topic;
  std::int32_t index = 0;
  auto operator<=>(const TopicPartition&) const = default;
};
[[nodiscard]] std::string to_string(const TopicPartition& partition);  // "orders-0"

struct Endpoint {
  std::string host;
  std::int32_t port = 0;
  bool operator==(const Endpoint&) const = default;
};
[[nodiscard]] std::string to_string(const Endpoint& endpoint);  // "127.0.0.1:19092"

}  // namespace brokerlab
