// The options that `produce`, `consume` and `load` share.
#pragma once
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

struct ClientOptions {
  std::string topic;
  std::string bootstrap;
  std::optional<BrokerId>
      via;  // The one bootstrap broker. The client then meets other brokers only as it must.
  TimeUnits units;
  std::int16_t acks = -1;
  bool idempotent = false;
  std::optional<std::int64_t> retries;
  std::string group;
  std::string lab_folder;
};

[[nodiscard]] Parameter via_parameter();
[[nodiscard]] Parameter group_parameter();
// `parameters`, then --acks, --idempotence, --retries and --via.
[[nodiscard]] std::vector<Parameter> with_producer_parameters(std::vector<Parameter> parameters);
void check_producer_arguments(const Arguments& arguments);

// Throws Refused if there is no such topic: a slip of the finger must not create one.
[[nodiscard]] ClientOptions client_options(Context& context, const Snapshot& cluster,
                                           const Arguments& arguments);

// The value of --partition, which is known to exist.
[[nodiscard]] std::optional<std::int32_t> chosen_partition(const Snapshot& cluster,
                                                           const Arguments& arguments);

[[nodiscard]] std::set<std::int32_t> all_partitions(const TopicStatus& topic);
// "orders-0 and orders-2", or a count if there are many.
[[nodiscard]] std::string name_partitions(const std::string& topic,
                                          const std::set<std::int32_t>& partitions);
[[nodiscard]] std::string acks_name(std::int16_t acks);  // "acks=all"

}  // namespace brokerlab::lab
