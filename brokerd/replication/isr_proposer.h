// Carries a leader's ISR proposals to the controller, over a connection that the leader opens, also
// when it is the controller itself. One request is on its way at a time. It is sent again until
// some controller answers, however long that takes. Kafka: AlterPartitionManager.
//
// A proposal changes in only these ways:
//
//   From     To         When
//   unsent   replaced   The leader makes a newer proposal for the same partition.
//   unsent   sent       No request is on its way, and a controller is known.
//   sent     answered   The controller accepts or refuses it.
//   sent     unsent     No answer comes, or the receiver turns out not to be the controller.
#pragma once
#include <functional>
#include <map>
#include <optional>

#include "brokerd/context/broker_context.h"
#include "brokerd/net/backoff.h"
#include "brokerd/wire/alter_partition.h"

namespace brokerlab {

struct IsrProposal {
  TopicPartition partition;
  Uuid topic_id;
  LeaderEpoch leader_epoch;  // The two epochs say which state the proposal would change.
  PartitionEpoch partition_epoch;
  BrokerList isr;
  EventId cause = EventId::kNone;
  std::vector<wire::AlterPartitionRequest::Member> isr_with_epochs;  // KRaft sends this instead.
};

class IsrProposer {
 public:
  using Answer = wire::AlterPartitionResponse::Partition;
  using AnswerHandler = std::function<void(const IsrProposal&, const Answer&)>;

  IsrProposer(BrokerContext& broker, AnswerHandler on_answer);

  // It replaces an unsent proposal for the same partition. That can only be from an earlier role.
  void propose(IsrProposal proposal);
  // Call it whenever the controller may have changed.
  void follow_controller();

 private:
  using Proposals = std::map<TopicPartition, IsrProposal>;

  void send_after(Duration delay);
  void send();
  void on_response(const std::optional<wire::AlterPartitionResponse>& response);

  BrokerContext& broker_;
  AnswerHandler on_answer_;
  PeerClient client_;
  BrokerId asked_ = kNoBroker;
  Proposals unsent_;
  Proposals sent_;  // It is empty exactly when no request is on its way.
  Backoff backoff_;
  Timer timer_;  // It runs only while something is unsent and no request is on its way.
};

}  // namespace brokerlab
