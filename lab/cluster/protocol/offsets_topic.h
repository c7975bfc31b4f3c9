// What the lab does about __consumer_offsets and __transaction_state, so that groups and
// transactions work at once and the 50 partitions of each do not fill every listing.
#pragma once
#include <set>

#include "lab/cluster/context.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::lab {

// Kafka will not create these topics with fewer replicas than it is told to, so in a small lab no
// group and no transaction would ever work. Returns the settings that fix this, and says so.
[[nodiscard]] Properties fit_offsets_topic(Context& context, const Properties& chosen,
                                           std::size_t broker_count);

// The offsets.topic.replication.factor that follows from a broker's settings.
[[nodiscard]] std::int64_t offsets_factor_in(const Properties& settings);

// Makes a broker create the topic if it is missing. A client would do that too, but would then wait
// for a second. Throws Refused if the cluster has too few brokers for it.
void prepare_offsets_topic(Context& context, const std::string& group);

// A sentence that says why clients get no answer from the group's coordinator, if the lab knows.
[[nodiscard]] std::optional<std::string> coordinator_obstacle(const Snapshot& cluster,
                                                              const std::string& group);

// A partition of either topic to which nothing has been written, as far as the running brokers
// know.
[[nodiscard]] bool is_idle_offsets_partition(const Snapshot& cluster, const TopicPartition& id);

// Removes from a growing timeline the events of the partitions of those topics that hold no group
// and no transactional id.
class OffsetsTopicFilter {
 public:
  explicit OffsetsTopicFilter(const GroupHomes& known = {});

  std::size_t apply(Timeline& news);  // Returns how many events it removed.
  [[nodiscard]] bool leaves_out(const JournalEntry& entry) const;

 private:
  std::set<TopicPartition> with_groups_;
};

}  // namespace brokerlab::lab
