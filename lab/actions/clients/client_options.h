// The options that `produce`, `consume` and `load` share.
#pragma once
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"
#include "lab/cluster/workload.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Parameter via_parameter();
[[nodiscard]] Parameter group_parameter();
[[nodiscard]] Parameter isolation_parameter();
[[nodiscard]] Type transactional_id_type();

inline constexpr std::chrono::seconds kTransactionTimeoutDefault{60};  // As in Kafka's clients.

// `parameters`, then --acks, --idempotence, --retries, --via and the options of a transaction.
[[nodiscard]] std::vector<Parameter> with_producer_parameters(std::vector<Parameter> parameters);
void check_producer_arguments(const Arguments& arguments);

// Throws Refused if there is no such topic, because a typing mistake must not create one.
[[nodiscard]] ClientOptions client_options(Context& context, const Snapshot& cluster,
                                           const Arguments& arguments);

// The value of --partition, which is known to exist.
[[nodiscard]] std::optional<std::int32_t> chosen_partition(const Snapshot& cluster,
                                                           const Arguments& arguments);

}  // namespace brokerlab::lab
