// OffsetCommit, TxnOffsetCommit, OffsetFetch and OffsetDelete.
#include "brokerd/wire/group_offsets.h"

#include "brokerd/api/dispatch.h"
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/transactions/transaction_verifier.h"
#include "brokerd/wire/consumer_protocol.h"

namespace brokerlab::api {
namespace {

using CommitCall = Call<wire::OffsetCommitRequest>;
using TxnCommitCall = Call<wire::TxnOffsetCommitRequest>;

// Fills in the response with each partition's own error, and returns the offsets that have none.
// The broker does not check that an offset is in the log.
CommittedOffsets sort_out_commit(BrokerContext& broker, wire::OffsetCommitRequest& request,
                                 std::vector<wire::Topic<wire::PartitionOutcome>>& response) {
  const std::int64_t now_ms = broker.platform.clock.unix_time_ms();
  const std::int64_t metadata_bytes_max = broker.settings.number("offset.metadata.max.bytes");
  std::optional<std::int64_t> expire_time_ms;
  if (request.retention_ms != -1) {
    expire_time_ms =
        now_ms + std::clamp<std::int64_t>(request.retention_ms, 0, kForever / Milliseconds{1});
  }
  CommittedOffsets offsets;
  for (const auto& topic : std::exchange(request.topics, {})) {
    auto& outcomes = response.emplace_back(topic.name).partitions;
    TopicPartition id{topic.name};
    for (const auto& asked : topic.partitions) {
      id.index = asked.index;
      Error& error = outcomes.emplace_back(asked.index).error;
      if (broker.metadata.find(id) == nullptr) {
        error = Error::kUnknownTopicOrPartition;
      } else if (asked.metadata && std::ssize(*asked.metadata) > metadata_bytes_max) {
        error = Error::kOffsetMetadataTooLarge;
      } else {
        offsets[id] = {asked.offset, asked.leader_epoch, asked.metadata.value_or(""),
                       asked.commit_time_ms == -1 ? now_ms : asked.commit_time_ms, expire_time_ms};
      }
    }
  }
  return offsets;
}

void handle_offset_commit(Services services, CommitCall::Pointer call) {
  const bool is_kraft = services.broker.is_kraft();
  const auto finish = [call, is_kraft](Error error) {
    for (auto& topic : call->response.topics) {
      for (auto& outcome : topic.partitions) {
        // Kafka 4 checks the member before the metadata.
        const bool yields =
            is_kraft && error != Error::kNone && outcome.error == Error::kOffsetMetadataTooLarge;
        if (outcome.error == Error::kNone || yields) outcome.error = error;
      }
    }
    call->reply();
  };
  CommittedOffsets offsets = sort_out_commit(services.broker, call->request, call->response.topics);
  if (offsets.empty()) return call->reply();
  const wire::OffsetCommitRequest& request = call->request;
  const auto found = request.member.generation < 0 ? services.groups.find_or_create(request.group)
                                                   : services.groups.find(request.group);
  if (found.error != Error::kNone) return finish(found.error);
  if (found.group == nullptr)
    return finish(is_kraft && call->version() >= 9 ? Error::kGroupIdNotFound
                                                   : Error::kIllegalGeneration);
  const Error error = found.group->membership.admit_commit(request.member);
  if (error != Error::kNone) {
    found.group->offsets.record_failure(offsets, request.member.id, error);
    return finish(error);
  }
  services.broker.platform.tap.note_client(TapNote::Kind::kOutsideCommit,
                                           call->header.client_id.value_or(""),
                                           tap_subject_of_group(request.group));
  found.group->offsets.commit(std::move(offsets), finish, request.member.id);
}

void finish_transactional_commit(TxnCommitCall& call, Error error) {
  using enum Error;
  // Each of these is replaced by an error that the client knows, and after which it does the same.
  if (error == kNetworkException) error = kCoordinatorLoadInProgress;
  if (error == kCoordinatorLoadInProgress && call.version() < 2) error = kCoordinatorNotAvailable;
  if (error == kTransactionAbortable && call.version() < 4) error = kInvalidTxnState;
  error = as_coordinator_error(error);
  for (auto& topic : call.response.topics) {
    for (auto& outcome : topic.partitions) {
      if (outcome.error == kNone)
        outcome.error = error == kMessageTooLarge ? kInvalidCommitOffsetSize : error;
    }
  }
  call.reply();
}

// The check of the member is what fences a zombie whose successor has another transactional id.
void commit_verified(Services services, TxnCommitCall::Pointer call, const BatchHeader& producer,
                     const CommittedOffsets& offsets,
                     const TransactionVerifier::Outcomes& verified) {
  const auto finish = [call](Error error) { finish_transactional_commit(*call, error); };
  const auto& [home_id, outcome] = *verified.begin();
  if (outcome.error != Error::kNone) return finish(outcome.error);
  const wire::TxnOffsetCommitRequest& request = call->request;
  const auto found = request.member.generation < 0 ? services.groups.find_or_create(request.group)
                                                   : services.groups.find(request.group);
  if (found.error != Error::kNone) return finish(found.error);
  if (found.group == nullptr) return finish(Error::kIllegalGeneration);
  const Error error = check_commit_in_transaction(found.group->metadata(), request.member);
  if (error != Error::kNone) {
    found.group->offsets.record_failure(offsets, request.member.id, error);
    return finish(error);
  }
  const Partition* const leader = services.replicas.find_leader(home_id).partition;
  if (leader == nullptr) return finish(Error::kNotCoordinator);
  if (!services.verifier.still_holds(outcome, leader->log(), producer))
    return finish(Error::kInvalidTxnState);
  if (const auto refusal =
          leader->log().producers().check_epoch(producer.producer_id, producer.producer_epoch))
    return finish(refusal->error);
  services.broker.platform.tap.note_client(TapNote::Kind::kOutsideCommit,
                                           call->header.client_id.value_or(""),
                                           tap_subject_of_group(request.group));
  found.home->commit_in_transaction(*found.group, producer, offsets, finish);
}

void handle_txn_offset_commit(Services services, TxnCommitCall::Pointer call) {
  const wire::TxnOffsetCommitRequest& request = call->request;
  wire::OffsetCommitRequest as_plain;
  for (const auto& topic : request.topics) {
    auto& partitions = as_plain.topics.emplace_back(topic.name).partitions;
    for (const auto& asked : topic.partitions)
      partitions.push_back({asked.index, asked.offset, asked.leader_epoch, -1, asked.metadata});
  }
  CommittedOffsets offsets = sort_out_commit(services.broker, as_plain, call->response.topics);
  if (offsets.empty()) return call->reply();
  if (const Error error = services.groups.find(request.group).error; error != Error::kNone)
    return finish_transactional_commit(*call, error);
  const BatchHeader producer{.attributes = BatchHeader::kTransactional,
                             .producer_id = request.producer_id,
                             .producer_epoch = request.producer_epoch,
                             .base_sequence = 0};
  const bool is_newer = call->version() >= wire::kNewerTxnOffsetCommitVersion;
  services.verifier.verify(
      request.transactional_id, {{services.groups.topic().partition_of(request.group), producer}},
      is_newer ? TransactionProtocol::kNewer : TransactionProtocol::kOlder,
      std::bind_front(commit_verified, services, call, producer, std::move(offsets)));
}

wire::OffsetFetchResponse::Partition as_fetched(const TopicPartition& id,
                                                const CommittedOffset& committed) {
  return {id.index, committed.offset, committed.leader_epoch, committed.metadata};
}

// Anyone may ask, member or not. A missing offset is not an error: the consumer then uses
// auto.offset.reset.
void handle_offset_fetch(Services services, Call<wire::OffsetFetchRequest>::Pointer call) {
  const auto found = services.groups.find(call->request.group);
  // Version 1 has no place for this error. Kafka 4 gives it for each partition. In Kafka 3.9 it is
  // lost, and the reply is empty.
  if (found.error != Error::kNone && call->version() == 1 && services.broker.is_kraft()) {
    for (const auto& topic :
         call->request.topics.value_or(std::vector<wire::Topic<std::int32_t>>{})) {
      auto& results = call->response.topics.emplace_back(topic.name).partitions;
      for (const std::int32_t index : topic.partitions)
        results.push_back({.index = index, .error = found.error});
    }
    return call->reply();
  }
  if (found.error != Error::kNone) return call->reply({.error = found.error});
  static const CommittedOffsets kNoOffsets;
  const auto& offsets = found.group != nullptr ? found.group->offsets.committed() : kNoOffsets;
  // A new member that began at the old offset would process again what the transaction may commit.
  const auto is_unstable = [&](const TopicPartition& id) {
    return call->request.require_stable && found.group != nullptr &&
           found.group->offsets.is_pending(id);
  };
  const auto unstable = [](std::int32_t index) {
    return wire::OffsetFetchResponse::Partition{.index = index,
                                                .error = Error::kUnstableOffsetCommit};
  };
  if (!call->request.topics) {
    for (const auto& [id, committed] : offsets) {
      wire::topic_entry(call->response.topics, id.topic)
          .partitions.push_back(is_unstable(id) ? unstable(id.index) : as_fetched(id, committed));
    }
    return call->reply();
  }
  // Otherwise a short request could ask for gigabytes of metadata.
  std::set<TopicPartition> answered;
  for (const auto& topic : *call->request.topics) {
    auto& results = call->response.topics.emplace_back(topic.name).partitions;
    TopicPartition id{topic.name};
    for (const std::int32_t index : topic.partitions) {
      id.index = index;
      if (is_unstable(id)) {
        results.push_back(unstable(index));
      } else if (const auto entry = offsets.find(id); entry == offsets.end()) {
        results.push_back({.index = index});
      } else if (answered.insert(id).second) {
        results.push_back(as_fetched(id, entry->second));
      }
    }
  }
  call->reply();
}

void handle_offset_delete(Services services, Call<wire::OffsetDeleteRequest>::Pointer call) {
  if (call->request.group.empty()) return call->reply({Error::kInvalidGroupId});
  const auto found = services.groups.find(call->request.group);
  if (found.error != Error::kNone) return call->reply({found.error});
  if (found.group == nullptr) return call->reply({Error::kGroupIdNotFound});
  const GroupMetadata& group = found.group->metadata();
  if (group.state != GroupState::kEmpty && group.protocol_type != wire::kConsumerProtocolType) {
    return call->reply({Error::kNonEmptyGroup});
  }
  const auto subscribed = subscribed_topics(group);
  std::vector<TopicPartition> doomed;
  for (const auto& topic : call->request.topics) {
    auto& outcomes = call->response.topics.emplace_back(topic.name).partitions;
    TopicPartition id{topic.name};
    for (const auto& [index] : topic.partitions) {
      id.index = index;
      Error& error = outcomes.emplace_back(index).error;
      if (services.broker.metadata.find(id) == nullptr) {
        error = Error::kUnknownTopicOrPartition;
      } else if (!subscribed || subscribed->contains(topic.name)) {
        error = Error::kGroupSubscribedToTopic;
      } else {
        doomed.push_back(id);
      }
    }
  }
  if (!doomed.empty()) {
    found.home->delete_offsets(*found.group, doomed, EventId::kNone,
                               event::OffsetsDeleted::Reason::kRequested);
  }
  call->reply();
}

}  // namespace

Routes group_offset_routes(ClusterMode mode) {
  const Route transactional = route(handle_txn_offset_commit);
  return {route(handle_offset_commit), route(handle_offset_fetch), route(handle_offset_delete),
          mode == ClusterMode::kKraft ? transactional.up_to(wire::kNewerTxnOffsetCommitVersion)
                                      : transactional};
}

}  // namespace brokerlab::api
