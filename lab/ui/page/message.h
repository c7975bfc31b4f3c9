// A request or a reply as the page draws it, from one party to another.
#pragma once
#include <string>

#include "lab/explain/trace/reader.h"

namespace brokerlab::lab {

struct DrawnMessage {
  std::int64_t id = 0;
  // The message that had reached its sender just before. The page shows that one arrive first.
  std::optional<std::int64_t> after;
  TraceLine line;
  std::string from;  // Both are names of parties. A step inside a broker has the same name twice.
  std::string to;
  std::string text;
  std::int64_t more_partitions = 0;  // The request names these too.
};

// A party's name is a node's id, or a client's role and id, such as "producer checkout".
[[nodiscard]] std::string party_name(BrokerId node);
[[nodiscard]] std::string party_name(std::string_view role, std::string_view client_id);

// `asker` is the party that sent the request. It is not used for a step inside a broker.
[[nodiscard]] DrawnMessage drawn_message(const TraceLine& line, const std::string& asker);
[[nodiscard]] Json message_json(const DrawnMessage& message);

}  // namespace brokerlab::lab
