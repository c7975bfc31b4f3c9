#include "brokerd/metadata/metrics.h"

namespace brokerlab {
namespace {

constexpr std::string_view kReplicaBean = "kafka.server:type=ReplicaManager";
constexpr std::string_view kFetcherBean = "kafka.server:type=ReplicaFetcherManager";
constexpr std::string_view kPurgatoryBean = "kafka.server:type=DelayedOperationPurgatory";
constexpr std::string_view kControllerBean = "kafka.controller:type=KafkaController";
constexpr std::string_view kStatsBean = "kafka.controller:type=ControllerStats";
constexpr std::string_view kChannelBean = "kafka.controller:type=ControllerChannelManager";
constexpr std::string_view kEventBean = "kafka.controller:type=ControllerEventManager";
constexpr std::string_view kTopicBean = "kafka.server:type=BrokerTopicMetrics";
constexpr std::string_view kSessionBean = "kafka.server:type=SessionExpireListener";
constexpr std::string_view kServerBean = "kafka.server:type=KafkaServer";

constexpr MetricInfo kMetricInfos[] = {
    {kReplicaBean, "UnderReplicatedPartitions", &Metrics::under_replicated,
     "Partitions led here with a replica outside the ISR."},
    {kReplicaBean, "UnderMinIsrPartitionCount", &Metrics::under_min_isr,
     "Partitions led here that refuse acks=all."},
    {kReplicaBean, "AtMinIsrPartitionCount", &Metrics::at_min_isr,
     "Partitions led here that are one failure from refusing acks=all."},
    {kReplicaBean, "ReassigningPartitions", &Metrics::reassigning,
     "Partitions led here whose replicas are being moved."},
    {kReplicaBean, "LeaderCount", &Metrics::leaders,
     "Partitions that this broker believes it leads."},
    {kReplicaBean, "PartitionCount", &Metrics::partitions, "Replicas on this broker."},
    {kReplicaBean, "IsrShrinksPerSec", &Metrics::isr_shrinks,
     "Shrinks that this leader asked for and got; the controller's own do not count."},
    {kReplicaBean, "IsrExpandsPerSec", &Metrics::isr_expands,
     "Expansions that this leader asked for and got."},
    {kReplicaBean, "FailedIsrUpdatesPerSec", &Metrics::failed_isr_updates,
     "ISR changes that the controller refused."},
    {kFetcherBean, "MaxLag", &Metrics::max_lag,
     "Most records that a follower here was behind at its last good fetch."},
    {kPurgatoryBean, "PurgatorySize", &Metrics::purgatory_size, "Requests that are waiting."},
    {kControllerBean, "ActiveControllerCount", &Metrics::active_controller,
     "1 if this broker believes it is the controller."},
    {kControllerBean, "OfflinePartitionsCount", &Metrics::offline_partitions,
     "Partitions with no live leader; 0 except on the controller."},
    {kControllerBean, "PreferredReplicaImbalanceCount", &Metrics::preferred_imbalance,
     "Partitions not led by their first replica."},
    {kControllerBean, "ActiveBrokerCount", &Metrics::active_brokers, "Registered brokers."},
    {kControllerBean, "GlobalTopicCount", &Metrics::global_topics, "Topics in the cluster."},
    {kControllerBean, "GlobalPartitionCount", &Metrics::global_partitions,
     "Partitions in the cluster."},
    {kControllerBean, "TopicsToDeleteCount", &Metrics::topics_to_delete,
     "Topics whose deletion is not finished."},
    {kStatsBean, "UncleanLeaderElectionsPerSec", &Metrics::unclean_elections,
     "Leaders elected from outside the ISR."},
    {kChannelBean, "TotalQueueSize", &Metrics::controller_queue,
     "The controller's requests that wait behind an unanswered one."},
    {kEventBean, "EventQueueSize", &Metrics::controller_events,
     "Events that wait for the controller."},
    {kTopicBean, "TotalProduceRequestsPerSec", &Metrics::produce_requests,
     "Batches that producers sent."},
    {kTopicBean, "FailedProduceRequestsPerSec", &Metrics::failed_produce_requests,
     "Batches that were refused, other than for going to the wrong broker."},
    {kTopicBean, "MessagesInPerSec", &Metrics::messages_in, "Records appended as leader."},
    {kTopicBean, "BytesInPerSec", &Metrics::bytes_in, "Bytes appended as leader."},
    {kTopicBean, "BytesOutPerSec", &Metrics::bytes_out, "Bytes sent to consumers."},
    {kTopicBean, "ReplicationBytesInPerSec", &Metrics::replication_bytes_in,
     "Bytes copied from leaders."},
    {kTopicBean, "ReplicationBytesOutPerSec", &Metrics::replication_bytes_out,
     "Bytes sent to followers."},
    {kSessionBean, "ZooKeeperExpiresPerSec", &Metrics::session_expiries,
     "Times that this process lost its session."},
    {kServerBean, "BrokerState", &Metrics::broker_state,
     "3 when running, 6 during a controlled shutdown."},
};

}  // namespace

std::span<const MetricInfo> metric_infos() { return kMetricInfos; }

}  // namespace brokerlab
