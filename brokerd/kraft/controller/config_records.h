// The settings that the metadata log holds, and the first records of a new cluster.
// Kafka: ConfigurationControlManager and ActivationRecordsGenerator.
#pragma once
#include "brokerd/admin/config_change.h"
#include "brokerd/kraft/controller/controller_result.h"

namespace brokerlab::kraft {

// It does nothing if the log has its first records already.
void bootstrap_cluster(ControllerResult& result);

[[nodiscard]] wire::AlterConfigsResponse alter_configs(ControllerResult& result,
                                                       const std::vector<ConfigChange>& changes);

}  // namespace brokerlab::kraft
