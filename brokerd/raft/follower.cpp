// A follower or an observer: it finds the leader, and copies its log by fetching.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "brokerd/events/quorum.h"
#include "brokerd/raft/raft_client.h"

namespace brokerlab::raft {
namespace {

constexpr Duration kQuorumFetchWaitMax = Milliseconds{500};
constexpr std::int64_t kSnapshotBytesMax = 1 << 30;  // A larger one is not accepted.

}  // namespace

// A controller has said that it leads an epoch, or has led it.
Error RaftClient::take_word_of_leader(wire::CurrentLeader leader, wire::Cause cause) {
  Error error = check_epoch_of_request(leader.epoch);
  if (error == Error::kNone) error = check_sender(leader.id);
  if (error != Error::kNone) return error;
  learn_of(leader, cause.value_or(EventId::kNone));
  if (election_.leader != leader.id) return Error::kInvalidRequest;
  return Error::kNone;
}

RaftClient::EpochResponse RaftClient::handle(
    const wire::BeginQuorumEpochRequest::Partition& request) {
  const Error error = take_word_of_leader(request.leader, request.cause);
  act();
  return response_with<EpochResponse>(error);
}

RaftClient::EpochResponse RaftClient::handle(
    const wire::EndQuorumEpochRequest::Partition& request) {
  const Error error = take_word_of_leader(request.leader, request.cause);
  if (error == Error::kNone && role_ == QuorumRole::kFollower) {
    BrokerList successors;
    for (const auto& successor : request.successors) successors.push_back(successor.id);
    resignation_ = request.cause.value_or(EventId::kNone);
    start_role_timer(successor_delay(successors, options_.id, options_.election_timeout));
  }
  act();
  return response_with<EpochResponse>(error);
}

// A node that knows no leader, or cannot reach it, asks any voter. The answer names the leader.
void RaftClient::fetch() {
  if (!peers_.are_all_ready() || other_voters().empty()) return;
  if (download_) return fetch_snapshot();
  BrokerId from = election_.leader;
  const BrokerList others = without(other_voters(), election_.leader);
  if (from == kNoBroker || (asks_another_ && !others.empty()))
    from = others[platform_.random.below(others.size())];
  // The leader will take the offset as a promise. Observers never count, so they need not sync.
  if (is_voter(options_.id)) log_.sync();
  if (!is_running()) return;

  const LogEnd own = log_.last();
  const wire::FetchRequest::Partition request{
      .current_leader_epoch = election_.epoch,
      .fetch_offset = own.end,
      .last_fetched_epoch = own.epoch,
      .directory_id = options_.directory_id,
      .high_watermark = high_watermark().value_or(kNoOffset)};
  const Duration wait =
      std::min({kQuorumFetchWaitMax, options_.fetch_timeout / 4, options_.request_timeout / 4});
  peers_.send(
      from,
      wire::FetchRequest{.wait_max_ms = static_cast<std::int32_t>(wait / Milliseconds{1}),
                         .bytes_max = kFetchBytesMax,
                         .topics = {{.partitions = {request}, .id = wire::kMetadataTopicId}},
                         .replica_state = wire::FetchRequest::ReplicaState{options_.id}},
      [this, from](const FetchResponse* response) {
        const Election before = election_;
        const bool has_succeeded = take_records(from, response);
        if (election_ != before) return true;  // There is a new leader to ask, or a new epoch.
        asks_another_ = !has_succeeded && from == election_.leader;
        return has_succeeded;
      },
      kQuorumFetchVersion);
}

bool RaftClient::take_records(BrokerId from, const FetchResponse* response) {
  if (response == nullptr || !is_answer_current(response->current_leader, response->cause) ||
      response->error != Error::kNone || from != election_.leader) {
    return false;
  }
  note_successful_fetch();
  if (response->diverging_epoch) {
    truncate({response->diverging_epoch->epoch, response->diverging_epoch->end});
  } else if (response->snapshot) {
    download_ = {*response->snapshot};
  } else if (!log_.append_as_follower(response->records, election_.epoch)) {
    fail_for_lost_records();
  } else if (response->high_watermark >= Offset{0}) {
    // Only now is this log known to be a prefix of the leader's.
    log_.raise_high_watermark(response->high_watermark);
    knows_high_watermark_ = true;
  }
  return true;
}

void RaftClient::note_successful_fetch() {
  has_fetched_ = true;
  // After a start or a lost pre-vote, a voter goes back to the leader that it knew before.
  if (is_voter(options_.id) && (!has_reported_leader_ || pre_vote_ != EventId::kNone)) {
    platform_.journal.record(
        {.what = event::ControllerFound{epoch(), election_.leader},
         .cause = role_cause_,
         .text = fmt::format("{} fetches from controller {} again, which still leads epoch {}.",
                             own_name(), election_.leader, election_.epoch)});
  }
  has_reported_leader_ = true;
  pre_vote_ = EventId::kNone;
  peers_.note_progress();
  // An answer that the leader gave before it resigned may come after the news of that.
  if (!resignation_) start_role_timer(options_.fetch_timeout);
}

void RaftClient::truncate(LogEnd in_leader) {
  const Offset from = log_.end();
  const Offset to = truncation_point(log_.shape(), in_leader);
  if (to >= from) return fail_for_lost_records();
  if (to >= log_.high_watermark()) {
    log_.truncate_to(to);
  } else if (!drop_lost_records()) {
    return;
  }
  platform_.journal.record(
      {.what = event::MetadataTruncated{.from = from, .to = log_.end()},
       .cause = role_cause_,
       .text = fmt::format("{} cuts its metadata log from offset {} back to {}, because controller "
                           "{}, which leads epoch {}, does not have those records.",
                           own_name(), from, log_.end(), election_.leader, election_.epoch)});
}

// The leader lacks records that were committed. Raft cannot cause that, but a lost disk can. A
// process that has not yet used those records starts afresh. One that has must stop.
bool RaftClient::drop_lost_records() {
  if (knows_high_watermark_) {
    fail_for_lost_records();
    return false;
  }
  log_.clear();
  return true;
}

void RaftClient::fail_for_lost_records() {
  if (platform_.disk.failure()) return;
  fail(fmt::format(
           "controller {}, which leads epoch {}, does not have the metadata that this node has "
           "up to offset {}. Committed metadata has been lost, because a controller lost its "
           "disk. Start this node again, and it will take the leader's metadata.",
           election_.leader, election_.epoch, log_.high_watermark()),
       role_cause_);
}

void RaftClient::fetch_snapshot() {
  const wire::FetchSnapshotRequest::Partition request{.current_leader_epoch = election_.epoch,
                                                      .snapshot = download_->id,
                                                      .position = std::ssize(download_->file),
                                                      .directory_id = options_.directory_id};
  peers_.send(election_.leader,
              wire::FetchSnapshotRequest{.replica_id = options_.id,
                                         .bytes_max = kFetchBytesMax,
                                         .topics = {{wire::kMetadataTopic, {request}}}},
              [this](const SnapshotResponse* response) {
                const bool has_succeeded = take_snapshot_piece(response);
                if (!has_succeeded) download_.reset();  // The next fetch names the snapshot anew.
                return has_succeeded;
              });
}

bool RaftClient::take_snapshot_piece(const SnapshotResponse* response) {
  if (response == nullptr || !is_answer_current(response->current_leader, response->cause) ||
      response->error != Error::kNone || response->snapshot != download_->id ||
      response->position != std::ssize(download_->file) || response->bytes.empty() ||
      response->size > kSnapshotBytesMax) {
    return false;
  }
  note_successful_fetch();
  download_->file += response->bytes.view();
  if (std::ssize(download_->file) < response->size) return true;

  auto [id, file] = *std::exchange(download_, std::nullopt);
  if (id.end <= Offset{0} || id.epoch > election_.epoch || !decode_snapshot(id, file)) return false;
  if (id.end <= log_.high_watermark() && !drop_lost_records()) return false;
  log_.replace_with_snapshot(id, std::move(file));
  knows_high_watermark_ = true;
  if (!is_running()) return false;
  platform_.journal.record(
      {.what = event::MetadataSnapshotFetched{id.end},
       .cause = role_cause_,
       .text = fmt::format("{} has fetched a snapshot from controller {}, in place of the metadata "
                           "records below offset {}.",
                           own_name(), election_.leader, id.end)});
  return true;
}

}  // namespace brokerlab::raft
