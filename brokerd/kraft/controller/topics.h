// Creating, growing and deleting topics in KRaft mode. The controller answers once the records are
// committed. It does not wait for any broker to replay them. Kafka: ReplicationControlManager.
#pragma once
#include "brokerd/kraft/controller/controller_result.h"
#include "brokerd/wire/create_partitions.h"
#include "brokerd/wire/create_topics.h"
#include "brokerd/wire/delete_topics.h"

namespace brokerlab::kraft {

[[nodiscard]] wire::CreateTopicsResponse create_topics(ControllerResult& result,
                                                       const wire::CreateTopicsRequest& request);
[[nodiscard]] wire::CreatePartitionsResponse create_partitions(
    ControllerResult& result, const wire::CreatePartitionsRequest& request);
// Clients before version 3 get another error if deletion is turned off.
[[nodiscard]] wire::DeleteTopicsResponse delete_topics(ControllerResult& result,
                                                       const wire::DeleteTopicsRequest& request,
                                                       std::int16_t version);

}  // namespace brokerlab::kraft
