#include "lab/backends/sim/play/model_member.h"

#include "brokerd/wire/consumer_protocol.h"
#include "brokerd/wire/find_coordinator.h"
#include "brokerd/wire/group_offsets.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::sim {
namespace {

constexpr const char* kAssignor = "roundrobin";
constexpr int kMemberSessions = 4;  // A member's session outlasts its coordinator's failover.

template <class Message>
Bytes packed(const Message& message) {
  wire::Writer writer(0, false);
  writer.field(message);
  return Bytes::copy_of(writer.finish_text());
}

template <class Message>
Message unpacked(const Bytes& bytes) {
  return wire::decode<Message>(wire::Reader(bytes, 0, false)).value_or(Message{});
}

template <class Response>
Error error_in(const Response& response) {
  if constexpr (requires { response.error; }) {
    return response.error;
  } else {
    for (const auto& partition : response.topics.at(0).partitions) {
      if (partition.error != Error::kNone) return partition.error;
    }
    return Error::kNone;
  }
}

// The partitions that have had a leader. A client may still believe in a topic that is being
// deleted.
std::size_t count_started_partitions(const MetadataImage& image, const std::string& topic) {
  if (!image.is_name_taken(topic)) return 0;
  const auto& topics = image.topics.contains(topic) ? image.topics : image.hidden_topics;
  return std::ranges::count_if(topics.at(topic).partitions,
                               [](const PartitionImage& each) { return each.state.has_value(); });
}

}  // namespace

ModelMember::ModelMember(ClientRun& run, const Positions& positions,
                         std::function<void(const Positions&)> on_share)
    : run_(run),
      positions_(positions),
      on_share_(std::move(on_share)),
      client_(run.host().platform(), "model", (kMemberSessions + 1) * run.options.units.session),
      timer_(run.host().loop) {
  find_coordinator();
}

template <class Request>
void ModelMember::ask(const Request& request,
                      std::function<void(const typename Request::Response&)> done) {
  asked_ = {coordinator_ == kNoBroker ? run_.any_broker() : coordinator_, run_.now()};
  is_resting_ = false;
  // Only a rebalance is worth a long wait.
  if (Request::kApi.key != wire::ApiKey::kJoinGroup &&
      Request::kApi.key != wire::ApiKey::kSyncGroup) {
    timer_.start(run_.options.units.session, [this] {
      client_.abandon();
      on_error(Error::kRequestTimedOut);
    });
  }
  client_.call(run_.cluster.address_of(asked_.broker), request, [this, done](const auto& response) {
    timer_.cancel();
    if constexpr (Request::kApi.key == wire::ApiKey::kJoinGroup) {
      if (response && response->error == Error::kMemberIdRequired) return done(*response);
    }
    const Error error = response ? error_in(*response) : Error::kNetworkException;
    error == Error::kNone ? done(*response) : on_error(error);
  });
}

void ModelMember::on_error(Error error) {
  run_.troubles.insert({error, asked_.broker});
  if (error == Error::kUnknownMemberId) claim_.id.clear();
  const bool must_rejoin = error == Error::kUnknownMemberId || error == Error::kIllegalGeneration ||
                           error == Error::kRebalanceInProgress;
  if (must_rejoin) return join();
  coordinator_ = kNoBroker;
  timer_.start(run_.options.units.session / 4, [this] { find_coordinator(); });
}

void ModelMember::find_coordinator() {
  ask(wire::FindCoordinatorRequest{run_.options.group}, [this](const auto& found) {
    coordinator_ = found.broker;
    if (!has_share_) return join();
    // A real client would keep its own positions. We ask the coordinator, to find out whether the
    // commits survived.
    std::vector<std::int32_t> share;
    for (const auto& [index, offset] : positions_) share.push_back(index);
    fetch_offsets(share);
  });
}

void ModelMember::join() {
  has_left_ = is_leaving_;
  if (has_left_) return;
  has_share_ = false;
  on_share_({});
  const std::int32_t session_ms =
      lab::in_milliseconds(kMemberSessions * run_.options.units.session);
  ask(wire::JoinGroupRequest{.group = run_.options.group,
                             .session_timeout_ms = session_ms,
                             .rebalance_timeout_ms = session_ms,
                             .member_id = claim_.id,
                             .protocol_type = std::string(wire::kConsumerProtocolType),
                             .protocols = {{kAssignor, packed(wire::ConsumerSubscription{
                                                           .topics = {run_.options.topic}})}}},
      [this](const auto& joined) {
        claim_ = {joined.generation, joined.member_id};
        joined.error == Error::kMemberIdRequired ? join() : sync(joined);
      });
}

void ModelMember::sync(const wire::JoinGroupResponse& joined) {
  ask(wire::SyncGroupRequest{.group = run_.options.group,
                             .member = claim_,
                             .protocol_type = joined.protocol_type,
                             .protocol = joined.protocol,
                             .shares = share_out(joined)},
      [this](const auto& synced) {
        const auto topics = unpacked<wire::ConsumerAssignment>(synced.assignment).topics;
        fetch_offsets(topics.empty() ? std::vector<std::int32_t>{} : topics[0].partitions);
      });
}

// Each topic's partitions are assigned in turn to the members that subscribe to it. Only the
// group's leader is given the list of members.
std::vector<wire::SyncGroupRequest::Share> ModelMember::share_out(
    const wire::JoinGroupResponse& joined) const {
  std::map<std::string, std::vector<std::string>> readers;
  for (const auto& member : joined.members) {
    readers[unpacked<wire::ConsumerSubscription>(member.metadata).topics.at(0)].push_back(
        member.id);
  }
  std::vector<wire::SyncGroupRequest::Share> shares;
  for (const auto& [topic, members] : readers) {
    const std::size_t count = count_started_partitions(run_.cluster.image(), topic);
    for (std::size_t rank = 0; rank < members.size(); ++rank) {
      wire::ConsumerAssignment share{.topics = {{topic}}};
      for (std::size_t index = rank; index < count; index += members.size())
        share.topics[0].partitions.push_back(std::int32_t(index));
      shares.push_back({members[rank], packed(share)});
    }
  }
  return shares;
}

void ModelMember::fetch_offsets(const std::vector<std::int32_t>& share) {
  wire::OffsetFetchRequest request{.group = run_.options.group};
  request.topics.emplace().push_back({run_.options.topic, share});
  ask(request, [this](const auto& response) {
    committed_.clear();
    for (const auto& topic : response.topics) {
      for (const auto& partition : topic.partitions) {
        run_.checker.check_committed_offset(run_.options.group, {topic.name, partition.index},
                                            asked_, partition.offset);
        committed_[partition.index] = partition.offset;
      }
    }
    if (!std::exchange(has_share_, true) && !is_leaving_) on_share_(committed_);
    commit();
  });
}

void ModelMember::rest() {
  is_resting_ = true;
  timer_.start(is_leaving_ ? Duration::zero() : run_.options.units.session / 3,
               [this] { commit(); });
}

void ModelMember::commit() {
  wire::OffsetCommitRequest request{.group = run_.options.group, .member = claim_};
  for (const auto& [index, offset] : positions_) {
    if (offset == kNoOffset || offset == committed_[index]) continue;
    wire::topic_entry(request.topics, run_.options.topic).partitions.push_back({index, offset});
    run_.checker.note_commit_sent(request.group, {run_.options.topic, index}, offset);
  }
  if (request.topics.empty()) return beat_or_leave();
  ask(request, [this, sent = request.topics[0]](const auto& /*response*/) {
    for (const auto& partition : sent.partitions) {
      committed_[partition.index] = partition.offset;
      run_.checker.note_commit_acknowledged(run_.options.group, {sent.name, partition.index},
                                            partition.offset);
    }
    is_leaving_ ? commit() : beat_or_leave();
  });
}

void ModelMember::beat_or_leave() {
  if (!is_leaving_)
    return ask(wire::HeartbeatRequest{run_.options.group, claim_}, [this](const auto&) { rest(); });
  ask(wire::LeaveGroupRequest{.group = run_.options.group, .members = {{claim_.id}}},
      [this](const auto&) { has_left_ = true; });
}

void ModelMember::leave() {
  is_leaving_ = true;
  if (is_resting_) rest();
}

}  // namespace brokerlab::sim
