// What a topic may be called. The name becomes a folder's, so it must not be able to leave the
// log folder.
#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace brokerlab {

inline constexpr const char* kOffsetsTopic = "__consumer_offsets";
inline constexpr const char* kTransactionTopic = "__transaction_state";

// What is wrong with the name, or nothing.
[[nodiscard]] std::optional<std::string> check_topic_name(std::string_view name);
// Kafka's metric names cannot tell '.' from '_', so no two topics may differ only in those.
[[nodiscard]] bool names_collide(std::string_view left, std::string_view right);
[[nodiscard]] bool is_internal_topic(std::string_view name);

}  // namespace brokerlab
