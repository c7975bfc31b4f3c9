#include "brokerd/wire/api_key.h"

#include "brokerd/base/text.h"

namespace brokerlab::wire {
namespace {

constexpr std::pair<ApiKey, std::string_view> kApiNames[] = {
    {ApiKey::kProduce, "Produce"},
    {ApiKey::kFetch, "Fetch"},
    {ApiKey::kListOffsets, "ListOffsets"},
    {ApiKey::kMetadata, "Metadata"},
    {ApiKey::kLeaderAndIsr, "LeaderAndIsr"},
    {ApiKey::kStopReplica, "StopReplica"},
    {ApiKey::kUpdateMetadata, "UpdateMetadata"},
    {ApiKey::kControlledShutdown, "ControlledShutdown"},
    {ApiKey::kOffsetCommit, "OffsetCommit"},
    {ApiKey::kOffsetFetch, "OffsetFetch"},
    {ApiKey::kFindCoordinator, "FindCoordinator"},
    {ApiKey::kJoinGroup, "JoinGroup"},
    {ApiKey::kHeartbeat, "Heartbeat"},
    {ApiKey::kLeaveGroup, "LeaveGroup"},
    {ApiKey::kSyncGroup, "SyncGroup"},
    {ApiKey::kDescribeGroups, "DescribeGroups"},
    {ApiKey::kListGroups, "ListGroups"},
    {ApiKey::kSaslHandshake, "SaslHandshake"},
    {ApiKey::kApiVersions, "ApiVersions"},
    {ApiKey::kCreateTopics, "CreateTopics"},
    {ApiKey::kDeleteTopics, "DeleteTopics"},
    {ApiKey::kDeleteRecords, "DeleteRecords"},
    {ApiKey::kInitProducerId, "InitProducerId"},
    {ApiKey::kOffsetForLeaderEpoch, "OffsetForLeaderEpoch"},
    {ApiKey::kAddPartitionsToTxn, "AddPartitionsToTxn"},
    {ApiKey::kAddOffsetsToTxn, "AddOffsetsToTxn"},
    {ApiKey::kEndTxn, "EndTxn"},
    {ApiKey::kWriteTxnMarkers, "WriteTxnMarkers"},
    {ApiKey::kTxnOffsetCommit, "TxnOffsetCommit"},
    {ApiKey::kDescribeConfigs, "DescribeConfigs"},
    {ApiKey::kAlterConfigs, "AlterConfigs"},
    {ApiKey::kAlterReplicaLogDirs, "AlterReplicaLogDirs"},
    {ApiKey::kDescribeLogDirs, "DescribeLogDirs"},
    {ApiKey::kCreatePartitions, "CreatePartitions"},
    {ApiKey::kDeleteGroups, "DeleteGroups"},
    {ApiKey::kElectLeaders, "ElectLeaders"},
    {ApiKey::kIncrementalAlterConfigs, "IncrementalAlterConfigs"},
    {ApiKey::kAlterPartitionReassignments, "AlterPartitionReassignments"},
    {ApiKey::kListPartitionReassignments, "ListPartitionReassignments"},
    {ApiKey::kOffsetDelete, "OffsetDelete"},
    {ApiKey::kVote, "Vote"},
    {ApiKey::kBeginQuorumEpoch, "BeginQuorumEpoch"},
    {ApiKey::kEndQuorumEpoch, "EndQuorumEpoch"},
    {ApiKey::kDescribeQuorum, "DescribeQuorum"},
    {ApiKey::kAlterPartition, "AlterPartition"},
    {ApiKey::kEnvelope, "Envelope"},
    {ApiKey::kFetchSnapshot, "FetchSnapshot"},
    {ApiKey::kDescribeCluster, "DescribeCluster"},
    {ApiKey::kDescribeProducers, "DescribeProducers"},
    {ApiKey::kBrokerRegistration, "BrokerRegistration"},
    {ApiKey::kBrokerHeartbeat, "BrokerHeartbeat"},
    {ApiKey::kUnregisterBroker, "UnregisterBroker"},
    {ApiKey::kDescribeTransactions, "DescribeTransactions"},
    {ApiKey::kListTransactions, "ListTransactions"},
    {ApiKey::kAllocateProducerIds, "AllocateProducerIds"},
    {ApiKey::kAssignReplicasToDirs, "AssignReplicasToDirs"},
    {ApiKey::kDescribeTopicPartitions, "DescribeTopicPartitions"},
};

}  // namespace

std::string to_string(ApiKey key) {
  for (const auto& [known, name] : kApiNames) {
    if (known == key) return std::string(name);
  }
  return "API " + std::to_string(static_cast<int>(key));
}

std::optional<ApiKey> parse_api_key(std::string_view name) {
  for (const auto& [key, known] : kApiNames) {
    if (lower_case(known) == lower_case(name)) return key;
  }
  return std::nullopt;
}

std::vector<std::string> api_names() {
  std::vector<std::string> names;
  for (const auto& [key, name] : kApiNames) names.emplace_back(name);
  return names;
}

}  // namespace brokerlab::wire
