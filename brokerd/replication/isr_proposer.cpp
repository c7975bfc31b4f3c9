#include "brokerd/replication/isr_proposer.h"

#include <cassert>

namespace brokerlab {
namespace {

constexpr Milliseconds kProposalRetryDelay{50};

}  // namespace

IsrProposer::IsrProposer(BrokerContext& broker, AnswerHandler on_answer)
    : broker_(broker),
      on_answer_(std::move(on_answer)),
      client_(broker.make_control_plane_client("request.timeout.ms")),
      timer_(broker.platform.clock) {}

void IsrProposer::propose(IsrProposal proposal) {
  const TopicPartition partition = proposal.partition;
  unsent_.insert_or_assign(partition, std::move(proposal));
  send_after(Duration::zero());  // Other proposals from the same task then go in the same request.
}

void IsrProposer::follow_controller() {
  // Kafka waits for its request timeout here. The outcome is the same.
  const BrokerInfo* controller = broker_.control_plane->find_controller();
  if (!client_.busy() || (controller != nullptr && controller->id == asked_)) return;
  client_.abandon();
  on_response(std::nullopt);
}

void IsrProposer::send_after(Duration delay) {
  if (unsent_.empty() || client_.busy() || timer_.running()) return;
  timer_.start(delay, [this] { send(); });
}

void IsrProposer::send() {
  assert(!unsent_.empty() && sent_.empty() && !client_.busy());
  const BrokerInfo* controller = broker_.control_plane->find_controller();
  if (controller == nullptr) return send_after(kProposalRetryDelay);
  asked_ = controller->id;
  sent_ = std::exchange(unsent_, {});
  wire::AlterPartitionRequest request{.broker = broker_.id, .broker_epoch = broker_.epoch};
  for (const auto& [partition, proposal] : sent_) {
    if (request.topics.empty() || request.topics.back().id != proposal.topic_id) {
      request.topics.push_back({.id = proposal.topic_id});
    }
    request.topics.back().partitions.push_back({.index = partition.index,
                                                .leader_epoch = proposal.leader_epoch,
                                                .isr = proposal.isr,
                                                .partition_epoch = proposal.partition_epoch,
                                                .cause = proposal.cause,
                                                .isr_with_epochs = proposal.isr_with_epochs});
  }
  client_.call(
      *controller, request, [this](const auto& response) { on_response(response); },
      broker_.is_kraft() ? 3 : 2);
}

void IsrProposer::on_response(const std::optional<wire::AlterPartitionResponse>& response) {
  assert(!sent_.empty());
  std::map<std::pair<Uuid, std::int32_t>, const Answer*> answers;
  if (response && response->error == Error::kNone) {
    for (const auto& topic : response->topics) {
      for (const Answer& answer : topic.partitions) answers[{topic.id, answer.index}] = &answer;
    }
  }
  bool all_accepted = true;
  for (const auto& [partition, proposal] : std::exchange(sent_, {})) {
    const Answer* answer = answers[{proposal.topic_id, partition.index}];
    all_accepted = all_accepted && answer != nullptr && answer->error == Error::kNone;
    if (answer == nullptr || answer->error == Error::kNotController) {
      unsent_.emplace(partition, proposal);  // This does not replace a newer proposal.
    } else {
      on_answer_(proposal, *answer);
    }
  }
  if (all_accepted) backoff_.reset();
  send_after(all_accepted ? Duration::zero() : backoff_.next(kProposalRetryDelay));
}

}  // namespace brokerlab
