// The kinds of value that commands take, and their parsers. Every parser throws BadUsage.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/counted.h"
#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "brokerd/config/properties.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Type flag_type();
[[nodiscard]] Type text_type(std::string placeholder);
[[nodiscard]] Type integer_type(std::int64_t min, std::int64_t max);
[[nodiscard]] Type choice_type(std::vector<std::string> choices);
[[nodiscard]] Type duration_type();   // Read it with Context::duration.
[[nodiscard]] Type size_type();       // "1MB"
[[nodiscard]] Type rate_type();       // "1MB/s"
[[nodiscard]] Type setting_type();    // "KEY=VALUE"
[[nodiscard]] Type partition_type();  // "orders-0"

// The lengths of the two units that follow a lab's timing.
struct TimeUnits {
  Duration session{};
  Duration lag{};
};

// "250ms", "6s", "2m", "1h", "2session" or "1.5lag".
[[nodiscard]] Duration parse_duration(std::string_view text, const TimeUnits& units);
[[nodiscard]] std::int64_t parse_size(std::string_view text);  // In bytes.
[[nodiscard]] std::int64_t parse_rate(std::string_view text);  // In bytes a second.
[[nodiscard]] Properties parse_settings(const std::vector<std::string>& settings);
[[nodiscard]] TopicPartition parse_partition(std::string_view text);

[[nodiscard]] std::string format_duration(Duration span);  // "250 ms", "6.0 s"
[[nodiscard]] std::string format_size(std::int64_t bytes);
[[nodiscard]] std::string name_brokers(const BrokerList& brokers);  // "broker 1", "brokers 1 and 2"
// "controller 101", "brokers 1 and 2, and controller 101"
[[nodiscard]] std::string name_nodes(const BrokerList& brokers, const BrokerList& controllers);
[[nodiscard]] std::string capitalized(std::string text);

}  // namespace brokerlab::lab
