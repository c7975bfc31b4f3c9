#include "brokerd/wire/error.h"

#include <utility>

namespace brokerlab {
namespace {

constexpr std::pair<Error, std::string_view> kErrorNames[] = {
    {Error::kUnknownServerError, "UNKNOWN_SERVER_ERROR"},
    {Error::kNone, "NONE"},
    {Error::kOffsetOutOfRange, "OFFSET_OUT_OF_RANGE"},
    {Error::kCorruptMessage, "CORRUPT_MESSAGE"},
    {Error::kUnknownTopicOrPartition, "UNKNOWN_TOPIC_OR_PARTITION"},
    {Error::kLeaderNotAvailable, "LEADER_NOT_AVAILABLE"},
    {Error::kNotLeaderOrFollower, "NOT_LEADER_OR_FOLLOWER"},
    {Error::kRequestTimedOut, "REQUEST_TIMED_OUT"},
    {Error::kBrokerNotAvailable, "BROKER_NOT_AVAILABLE"},
    {Error::kReplicaNotAvailable, "REPLICA_NOT_AVAILABLE"},
    {Error::kMessageTooLarge, "MESSAGE_TOO_LARGE"},
    {Error::kStaleControllerEpoch, "STALE_CONTROLLER_EPOCH"},
    {Error::kOffsetMetadataTooLarge, "OFFSET_METADATA_TOO_LARGE"},
    {Error::kNetworkException, "NETWORK_EXCEPTION"},
    {Error::kCoordinatorLoadInProgress, "COORDINATOR_LOAD_IN_PROGRESS"},
    {Error::kCoordinatorNotAvailable, "COORDINATOR_NOT_AVAILABLE"},
    {Error::kNotCoordinator, "NOT_COORDINATOR"},
    {Error::kInvalidTopicException, "INVALID_TOPIC_EXCEPTION"},
    {Error::kRecordListTooLarge, "RECORD_LIST_TOO_LARGE"},
    {Error::kNotEnoughReplicas, "NOT_ENOUGH_REPLICAS"},
    {Error::kNotEnoughReplicasAfterAppend, "NOT_ENOUGH_REPLICAS_AFTER_APPEND"},
    {Error::kInvalidRequiredAcks, "INVALID_REQUIRED_ACKS"},
    {Error::kIllegalGeneration, "ILLEGAL_GENERATION"},
    {Error::kInconsistentGroupProtocol, "INCONSISTENT_GROUP_PROTOCOL"},
    {Error::kInvalidGroupId, "INVALID_GROUP_ID"},
    {Error::kUnknownMemberId, "UNKNOWN_MEMBER_ID"},
    {Error::kInvalidSessionTimeout, "INVALID_SESSION_TIMEOUT"},
    {Error::kRebalanceInProgress, "REBALANCE_IN_PROGRESS"},
    {Error::kInvalidCommitOffsetSize, "INVALID_COMMIT_OFFSET_SIZE"},
    {Error::kInvalidTimestamp, "INVALID_TIMESTAMP"},
    {Error::kUnsupportedSaslMechanism, "UNSUPPORTED_SASL_MECHANISM"},
    {Error::kUnsupportedVersion, "UNSUPPORTED_VERSION"},
    {Error::kTopicAlreadyExists, "TOPIC_ALREADY_EXISTS"},
    {Error::kInvalidPartitions, "INVALID_PARTITIONS"},
    {Error::kInvalidReplicationFactor, "INVALID_REPLICATION_FACTOR"},
    {Error::kInvalidReplicaAssignment, "INVALID_REPLICA_ASSIGNMENT"},
    {Error::kInvalidConfig, "INVALID_CONFIG"},
    {Error::kNotController, "NOT_CONTROLLER"},
    {Error::kInvalidRequest, "INVALID_REQUEST"},
    {Error::kUnsupportedForMessageFormat, "UNSUPPORTED_FOR_MESSAGE_FORMAT"},
    {Error::kPolicyViolation, "POLICY_VIOLATION"},
    {Error::kOutOfOrderSequenceNumber, "OUT_OF_ORDER_SEQUENCE_NUMBER"},
    {Error::kDuplicateSequenceNumber, "DUPLICATE_SEQUENCE_NUMBER"},
    {Error::kInvalidProducerEpoch, "INVALID_PRODUCER_EPOCH"},
    {Error::kKafkaStorageError, "KAFKA_STORAGE_ERROR"},
    {Error::kUnknownProducerId, "UNKNOWN_PRODUCER_ID"},
    {Error::kReassignmentInProgress, "REASSIGNMENT_IN_PROGRESS"},
    {Error::kNonEmptyGroup, "NON_EMPTY_GROUP"},
    {Error::kGroupIdNotFound, "GROUP_ID_NOT_FOUND"},
    {Error::kFetchSessionIdNotFound, "FETCH_SESSION_ID_NOT_FOUND"},
    {Error::kInvalidFetchSessionEpoch, "INVALID_FETCH_SESSION_EPOCH"},
    {Error::kListenerNotFound, "LISTENER_NOT_FOUND"},
    {Error::kTopicDeletionDisabled, "TOPIC_DELETION_DISABLED"},
    {Error::kFencedLeaderEpoch, "FENCED_LEADER_EPOCH"},
    {Error::kUnknownLeaderEpoch, "UNKNOWN_LEADER_EPOCH"},
    {Error::kUnsupportedCompressionType, "UNSUPPORTED_COMPRESSION_TYPE"},
    {Error::kStaleBrokerEpoch, "STALE_BROKER_EPOCH"},
    {Error::kOffsetNotAvailable, "OFFSET_NOT_AVAILABLE"},
    {Error::kMemberIdRequired, "MEMBER_ID_REQUIRED"},
    {Error::kPreferredLeaderNotAvailable, "PREFERRED_LEADER_NOT_AVAILABLE"},
    {Error::kGroupMaxSizeReached, "GROUP_MAX_SIZE_REACHED"},
    {Error::kFencedInstanceId, "FENCED_INSTANCE_ID"},
    {Error::kEligibleLeadersNotAvailable, "ELIGIBLE_LEADERS_NOT_AVAILABLE"},
    {Error::kElectionNotNeeded, "ELECTION_NOT_NEEDED"},
    {Error::kNoReassignmentInProgress, "NO_REASSIGNMENT_IN_PROGRESS"},
    {Error::kGroupSubscribedToTopic, "GROUP_SUBSCRIBED_TO_TOPIC"},
    {Error::kInvalidRecord, "INVALID_RECORD"},
    {Error::kInconsistentVoterSet, "INCONSISTENT_VOTER_SET"},
    {Error::kInvalidUpdateVersion, "INVALID_UPDATE_VERSION"},
    {Error::kSnapshotNotFound, "SNAPSHOT_NOT_FOUND"},
    {Error::kPositionOutOfRange, "POSITION_OUT_OF_RANGE"},
    {Error::kUnknownTopicId, "UNKNOWN_TOPIC_ID"},
    {Error::kDuplicateBrokerRegistration, "DUPLICATE_BROKER_REGISTRATION"},
    {Error::kBrokerIdNotRegistered, "BROKER_ID_NOT_REGISTERED"},
    {Error::kInconsistentTopicId, "INCONSISTENT_TOPIC_ID"},
    {Error::kInconsistentClusterId, "INCONSISTENT_CLUSTER_ID"},
    {Error::kFetchSessionTopicIdError, "FETCH_SESSION_TOPIC_ID_ERROR"},
    {Error::kIneligibleReplica, "INELIGIBLE_REPLICA"},
    {Error::kNewLeaderElected, "NEW_LEADER_ELECTED"},
    {Error::kMismatchedEndpointType, "MISMATCHED_ENDPOINT_TYPE"},
    {Error::kUnsupportedEndpointType, "UNSUPPORTED_ENDPOINT_TYPE"},
    {Error::kInvalidRegistration, "INVALID_REGISTRATION"},
    {Error::kInvalidVoterKey, "INVALID_VOTER_KEY"},
    {Error::kRebootstrapRequired, "REBOOTSTRAP_REQUIRED"},
};

}  // namespace

std::string to_string(Error error) {
  for (const auto& [code, name] : kErrorNames) {
    if (code == error) return std::string(name);
  }
  return "ERROR_" + std::to_string(static_cast<int>(error));
}

}  // namespace brokerlab
