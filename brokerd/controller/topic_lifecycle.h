// Adding partitions to a topic, and beginning its deletion.
#pragma once
#include <set>
#include <string>

#include "brokerd/controller/decision.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

// A topic cannot grow while one of its partitions is being moved.
[[nodiscard]] std::optional<Refusal> check_not_moving(const MetadataImage& image,
                                                      const std::string& name);
// `added` are the replica lists of the partitions from `first_index` on.
[[nodiscard]] std::optional<Refusal> grow_topic(Decision& decision, const std::string& name,
                                                std::size_t first_index,
                                                const std::vector<BrokerList>& added);

// As in Kafka, a move that is under way does not delay a deletion. Unknown names are ignored.
void hide_topics(Decision& decision, const std::set<std::string>& names);
// The part of that which is not recorded. A new controller repeats it for each hidden topic.
void begin_deletion(Decision& decision, const std::string& name);

}  // namespace brokerlab
