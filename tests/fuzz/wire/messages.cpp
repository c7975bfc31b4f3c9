#include "tests/fuzz/wire/messages.h"

#include "brokerd/wire/alter_partition.h"
#include "brokerd/wire/api_versions.h"
#include "brokerd/wire/assign_replicas_to_dirs.h"
#include "brokerd/wire/broker_heartbeat.h"
#include "brokerd/wire/broker_registration.h"
#include "brokerd/wire/configs.h"
#include "brokerd/wire/controlled_shutdown.h"
#include "brokerd/wire/create_partitions.h"
#include "brokerd/wire/create_topics.h"
#include "brokerd/wire/delete_records.h"
#include "brokerd/wire/delete_topics.h"
#include "brokerd/wire/describe_cluster.h"
#include "brokerd/wire/describe_log_dirs.h"
#include "brokerd/wire/describe_quorum.h"
#include "brokerd/wire/describe_topic_partitions.h"
#include "brokerd/wire/elect_leaders.h"
#include "brokerd/wire/envelope.h"
#include "brokerd/wire/fetch.h"
#include "brokerd/wire/fetch_snapshot.h"
#include "brokerd/wire/find_coordinator.h"
#include "brokerd/wire/group_admin.h"
#include "brokerd/wire/group_member.h"
#include "brokerd/wire/group_offsets.h"
#include "brokerd/wire/headers.h"
#include "brokerd/wire/join_group.h"
#include "brokerd/wire/leader_and_isr.h"
#include "brokerd/wire/list_offsets.h"
#include "brokerd/wire/metadata.h"
#include "brokerd/wire/offset_for_leader_epoch.h"
#include "brokerd/wire/produce.h"
#include "brokerd/wire/producer_ids.h"
#include "brokerd/wire/quorum_epoch.h"
#include "brokerd/wire/reassignments.h"
#include "brokerd/wire/stop_replica.h"
#include "brokerd/wire/transaction_admin.h"
#include "brokerd/wire/transactions.h"
#include "brokerd/wire/update_metadata.h"
#include "brokerd/wire/vote.h"
#include "brokerd/wire/write_txn_markers.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

// Takes a Reader's place. It fills in a message that is likely to name things that exist.
struct Filler {
  std::int16_t chosen_version;
  sim::Dice& dice;
  Uuid topic;

  [[nodiscard]] std::int16_t version() const { return chosen_version; }
  template <class T>
  void field(std::vector<T>& items) {
    field(items.emplace_back());
  }
  template <class T>
  void field(std::optional<T>& value) {
    if (dice.one_in(2)) field(value.emplace(T{}));
  }
  template <class T>
  void field(T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      value = "t";
    } else if constexpr (std::is_same_v<T, Bytes>) {
      value = sample_batch();
    } else if constexpr (std::is_same_v<T, Uuid>) {
      value = topic;
    } else if constexpr (std::is_same_v<T, BrokerId>) {
      if (!dice.one_in(4)) value = BrokerId{1};
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      if (dice.one_in(3)) value = static_cast<T>(dice.below(2));
    } else {
      T::describe(*this, value);
    }
  }
  void tagged(std::uint32_t /*tag*/, auto& value) { field(value); }
};

std::string written(const auto& message, std::int16_t version, bool flexible) {
  wire::Writer writer(version, flexible);
  writer.field(message);
  return writer.finish_text();
}

template <class Message>
bool read_body(const Bytes& body, std::int16_t version, bool flexible) {
  const auto message = wire::decode<Message>({body, version, flexible});
  if (!message) return false;
  const std::string bytes = written(*message, version, flexible);
  const auto again = wire::decode<Message>({Bytes::copy_of(bytes), version, flexible});
  require(again && written(*again, version, flexible) == bytes, "a message is written as read");
  if constexpr (requires { message->topics[0].partitions[0].records; }) {
    for (const auto& topic : message->topics) {
      for (const auto& each : topic.partitions) {
        mend_batches({each.records.data(), each.records.size()});
      }
    }
  }
  return true;
}

template <class Message>
std::string sample_body(std::int16_t version, bool flexible, sim::Dice& dice, const Uuid& topic) {
  Message message;
  Filler{version, dice, topic}.field(message);
  return written(message, version, flexible);
}

// KRaft mode serves newer versions of these than their declarations name.
wire::Api with_all_versions(wire::Api api) {
  if (api.key == wire::ApiKey::kFetch) api.version_max = 18;
  if (api.key == wire::ApiKey::kDescribeGroups) api.version_max = 6;
  if (api.key == wire::ApiKey::kProduce) api.version_max = wire::kNewerProduceVersion;
  if (api.key == wire::ApiKey::kEndTxn) api.version_max = wire::kNewerEndTxnVersion;
  if (api.key == wire::ApiKey::kTxnOffsetCommit)
    api.version_max = wire::kNewerTxnOffsetCommitVersion;
  if (api.key == wire::ApiKey::kWriteTxnMarkers)
    api.version_max = wire::kKraftWriteTxnMarkersVersion;
  return api;
}

template <class... Request>
std::vector<Messages> messages_of() {
  return {{with_all_versions(Request::kApi),
           {read_body<Request>, sample_body<Request>},
           {read_body<typename Request::Response>, sample_body<typename Request::Response>}}...};
}

}  // namespace

const std::vector<Messages>& all_messages() {
  using namespace wire;
  static const auto kAll = messages_of<
      AllocateProducerIdsRequest, AlterConfigsRequest, AlterPartitionReassignmentsRequest,
      AlterPartitionRequest, ApiVersionsRequest, ControlledShutdownRequest, CreatePartitionsRequest,
      CreateTopicsRequest, DeleteGroupsRequest, DeleteRecordsRequest, DeleteTopicsRequest,
      DescribeClusterRequest, DescribeConfigsRequest, DescribeGroupsRequest, DescribeLogDirsRequest,
      ElectLeadersRequest, FetchRequest, FindCoordinatorRequest, HeartbeatRequest,
      IncrementalAlterConfigsRequest, InitProducerIdRequest, JoinGroupRequest, LeaderAndIsrRequest,
      LeaveGroupRequest, ListGroupsRequest, ListOffsetsRequest, ListPartitionReassignmentsRequest,
      MetadataRequest, OffsetCommitRequest, OffsetDeleteRequest, OffsetFetchRequest,
      OffsetForLeaderEpochRequest, ProduceRequest, StopReplicaRequest, SyncGroupRequest,
      UpdateMetadataRequest,
      // Transactions.
      AddOffsetsToTxnRequest, AddPartitionsToTxnRequest, DescribeProducersRequest,
      DescribeTransactionsRequest, EndTxnRequest, ListTransactionsRequest, TxnOffsetCommitRequest,
      WriteTxnMarkersRequest,
      // Only KRaft mode has the rest.
      AssignReplicasToDirsRequest, BeginQuorumEpochRequest, BrokerHeartbeatRequest,
      BrokerRegistrationRequest, DescribeQuorumRequest, DescribeTopicPartitionsRequest,
      EndQuorumEpochRequest, EnvelopeRequest, FetchSnapshotRequest, UnregisterBrokerRequest,
      VoteRequest>();
  return kAll;
}

const Messages* find_messages(wire::ApiKey key, std::int16_t version) {
  for (const Messages& each : all_messages()) {
    const wire::Api& api = each.api;
    if (api.key == key && version >= api.version_min && version <= api.version_max) return &each;
  }
  return nullptr;
}

}  // namespace brokerlab::fuzz
