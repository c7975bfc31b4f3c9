// The leader: it appends, serves fetches, commits, and resigns. It never pushes a record.
#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "brokerd/events/controller.h"
#include "brokerd/raft/raft_client.h"

namespace brokerlab::raft {
namespace {

// A leader forgets an observer that has not fetched for this long.
constexpr Duration kObserverSilenceMax = std::chrono::minutes{5};

}  // namespace

void RaftClient::become_leader() {
  LeaderChange change{.leader = options_.id, .voters = voters_};
  for (const auto& [voter, is_granted] : ballots_) {
    if (is_granted) change.granting_voters.push_back(voter);
  }
  Election won = election_;
  won.leader = options_.id;
  become(QuorumRole::kLeader, won, role_cause_);
  store_election();
  if (!is_running()) return;
  role_cause_ = platform_.journal.record(
      {.what = event::ControllerElected{epoch()},
       .cause = role_cause_,
       .text =
           fmt::format("Controller {} has {} of {} votes ({}), and leads the quorum in epoch {}.",
                       options_.id, change.granting_voters.size(), voters_.size(),
                       to_string(change.granting_voters), election_.epoch)});
  leadership_ = {.epoch_start = log_.end()};
  for (const BrokerId voter : other_voters()) note_contact(voter);
  // Nothing can be committed before a record of this epoch, so the leader writes one at once.
  log_.append_as_leader(encode_batch(change, platform_.clock.unix_time_ms()), election_.epoch);
  act_soon();
  check_quorum();
  announce_timer_.repeat(options_.fetch_timeout / 2, [this] {
    find_silent_replicas();
    act();
  });
}

void RaftClient::append(const std::vector<std::string>& values) {
  if (!is_running()) return;
  assert(role_ == QuorumRole::kLeader && !values.empty());
  log_.append_as_leader(encode_batch(values, platform_.clock.unix_time_ms()), election_.epoch);
  act_soon();
}

// A voter that does not fetch may not know who leads.
void RaftClient::find_silent_replicas() {
  if (!leadership_) return;
  const Instant now = platform_.clock.now();
  std::erase_if(leadership_->replicas, [&](const auto& each) {
    return !is_voter(each.first) && now - each.second.heard_at >= kObserverSilenceMax;
  });
  for (const auto& [id, replica] : leadership_->replicas) {
    if (is_voter(id) && now - replica.heard_at >= options_.fetch_timeout / 2)
      uninformed_.insert(id);
  }
}

void RaftClient::announce_epoch() {
  for (const BrokerId voter : uninformed_) {
    if (!peers_.is_ready(voter)) continue;
    const wire::BeginQuorumEpochRequest::Partition request{.leader = {options_.id, election_.epoch},
                                                           .cause = role_cause_};
    peers_.send(
        voter,
        wire::BeginQuorumEpochRequest{.voter = voter,
                                      .topics = {{wire::kMetadataTopic, {request}}},
                                      .leader_listeners = {listener_of(options_, options_.id)}},
        [this, voter](const EpochResponse* response) {
          if (response == nullptr) return false;
          if (!is_answer_current(response->current_leader, response->cause)) return false;
          uninformed_.erase(voter);
          return true;
        });
  }
}

void RaftClient::check_quorum() {
  const Instant now = platform_.clock.now();
  std::vector<Instant> last_fetches{now};
  for (const BrokerId voter : other_voters())
    last_fetches.push_back(leadership_->replicas.at(voter).heard_at);
  const Instant deadline = resignation_time(last_fetches, options_.fetch_timeout);
  if (now < deadline) return start_role_timer(deadline - now);

  EventId cause = EventId::kNone;
  for (const BrokerId voter : other_voters()) {
    if (now - leadership_->replicas.at(voter).heard_at < options_.fetch_timeout) continue;
    // The latest obstacle is the one that took the majority away.
    cause = std::max(cause, platform_.journal.cause_of_silence(voter, options_.id));
  }
  resign(cause, fmt::format("no majority has fetched from it for {:g} s",
                            1.5 * in_seconds(options_.fetch_timeout)));
}

void RaftClient::resign(EventId cause, const std::string& reason) {
  std::map<BrokerId, Offset> log_ends;
  for (const BrokerId voter : other_voters())
    log_ends[voter] = leadership_->replicas.at(voter).progress.log_end;
  become(QuorumRole::kResigned, election_,
         platform_.journal.record(
             {.what = event::ControllerResigned{epoch()},
              .cause = cause,
              .text = fmt::format("Controller {} resigns as the leader of epoch {}: {}.",
                                  options_.id, election_.epoch, reason)}));
  successors_ = successors_by_log_end(log_ends);
}

void RaftClient::announce_resignation() {
  wire::EndQuorumEpochRequest::Partition request{.leader = {options_.id, election_.epoch},
                                                 .cause = role_cause_};
  for (const BrokerId successor : successors_) request.successors.push_back({successor});
  for (const BrokerId voter : uninformed_) {
    if (!peers_.is_ready(voter)) continue;
    peers_.send(
        voter,
        wire::EndQuorumEpochRequest{.topics = {{wire::kMetadataTopic, {request}}},
                                    .leader_listeners = {listener_of(options_, options_.id)}},
        [this, voter](const EpochResponse* response) {
          const bool has_heard = response != nullptr &&
                                 is_answer_current(response->current_leader, response->cause) &&
                                 response->error == Error::kNone;
          if (has_heard || stop_) uninformed_.erase(voter);  // One that stops tries once.
          if (has_heard && stop_) stop_->is_awaited = true;
          return has_heard;
        });
  }
}

Error RaftClient::check_leader_request(Epoch epoch) const {
  if (const Error error = check_epoch_of_request(epoch); error != Error::kNone) return error;
  if (epoch > election_.epoch) return Error::kUnknownLeaderEpoch;
  return role_ == QuorumRole::kLeader ? Error::kNone : Error::kNotLeaderOrFollower;
}

// The answer to a fetch, without records. It has nothing to say if the fetch continues this log.
RaftClient::FetchResponse RaftClient::compare_logs(
    const wire::FetchRequest::Partition& request) const {
  const LogEnd follower{request.last_fetched_epoch, request.fetch_offset};
  const bool is_possible = follower.end >= Offset{0} && follower.epoch >= Epoch{0} &&
                           follower.epoch <= request.current_leader_epoch;
  auto response = response_with<FetchResponse>(
      is_possible ? check_leader_request(request.current_leader_epoch) : Error::kInvalidRequest);
  response.log_start = log_.start();
  if (response.error != Error::kNone) return response;
  response.high_watermark = high_watermark_of_epoch();
  const LogShape own = log_.shape();
  if (needs_snapshot(own, follower)) {
    response.snapshot = log_.newest_snapshot();
  } else if (const std::optional<LogEnd> in_leader = find_divergence(own, follower)) {
    response.diverging_epoch = {in_leader->epoch, in_leader->end};
  }
  return response;
}

void RaftClient::handle(Fetch fetch) {
  const FetchResponse verdict = compare_logs(fetch.request);
  if (verdict.error == Error::kNone && fetch.replica >= BrokerId{0} &&
      fetch.replica != options_.id) {
    Replica& replica = note_contact(fetch.replica);
    // A voter syncs before it fetches, so its offset says what it would still have after a crash.
    if (!verdict.snapshot && !verdict.diverging_epoch) note_progress(replica, fetch.request);
  }
  fetch.deadline = platform_.clock.now() + std::min(fetch.wait_max, options_.fetch_timeout);
  fetches_.push_back(std::move(fetch));
  act();
}

RaftClient::Replica& RaftClient::note_contact(BrokerId replica) {
  Replica& known = leadership_->replicas[replica];
  known.progress.id = replica;
  known.heard_at = platform_.clock.now();
  return known;
}

void RaftClient::note_progress(Replica& replica, const wire::FetchRequest::Partition& request) {
  auto& progress = replica.progress;
  const std::int64_t now_ms = platform_.clock.unix_time_ms();
  if (request.fetch_offset >= log_.end()) {
    progress.last_caught_up_ms = now_ms;
  } else if (replica.leader_end_at_fetch != kNoOffset &&
             request.fetch_offset >= replica.leader_end_at_fetch) {
    progress.last_caught_up_ms = progress.last_fetch_ms;
  }
  progress.log_end = request.fetch_offset;
  progress.last_fetch_ms = now_ms;
  if (!is_voter(progress.id)) progress.directory = request.directory_id.value_or(Uuid{});
  replica.leader_end_at_fetch = log_.end();
  uninformed_.erase(progress.id);
}

void RaftClient::commit() {
  std::vector<Offset> synced_ends{log_.synced_end()};
  for (const auto& [id, replica] : leadership_->replicas) {
    if (is_voter(id)) synced_ends.push_back(replica.progress.log_end);
  }
  if (const std::optional<Offset> point = commit_point(synced_ends, leadership_->epoch_start)) {
    log_.raise_high_watermark(*point);
    knows_high_watermark_ = true;
  }
}

// A new leader's own high watermark may be behind that of the last leader, so it names none.
Offset RaftClient::high_watermark_of_epoch() const {
  return log_.high_watermark() > leadership_->epoch_start ? log_.high_watermark() : kNoOffset;
}

// A fetch waits until there is something new for it: records, a high watermark, or an error.
void RaftClient::answer_fetches() {
  const Instant now = platform_.clock.now();
  std::optional<Instant> next_deadline;
  for (auto at = fetches_.begin(); at != fetches_.end();) {
    const wire::FetchRequest::Partition& request = at->request;
    FetchResponse response = compare_logs(request);
    const bool continues_log =
        response.error == Error::kNone && !response.snapshot && !response.diverging_epoch;
    if (continues_log) {
      response.records = log_.read(request.fetch_offset, log_.end(),
                                   std::clamp<std::int64_t>(at->bytes_max, 1, kFetchBytesMax));
    }
    const bool has_news =
        !continues_log || !response.records.empty() ||
        (request.high_watermark && *request.high_watermark < response.high_watermark);
    if (has_news || at->deadline <= now) {
      at->done(std::move(response));
      at = fetches_.erase(at);
    } else {
      next_deadline = std::min(next_deadline.value_or(at->deadline), at->deadline);
      ++at;
    }
  }
  fetch_wait_timer_.cancel();
  if (next_deadline) fetch_wait_timer_.start(*next_deadline - now, [this] { answer_fetches(); });
}

RaftClient::SnapshotResponse RaftClient::handle(
    const wire::FetchSnapshotRequest::Partition& request, BrokerId replica,
    std::int64_t bytes_max) {
  auto response =
      response_with<SnapshotResponse>(check_leader_request(request.current_leader_epoch));
  if (response.error != Error::kNone) return response;
  const std::unique_ptr<File> file = log_.open_snapshot(request.snapshot);
  if (!file) return response_with<SnapshotResponse>(Error::kSnapshotNotFound);
  if (request.position < 0 || request.position >= file->size())
    return response_with<SnapshotResponse>(Error::kPositionOutOfRange);
  if (is_voter(replica) && replica != options_.id) note_contact(replica);
  response.snapshot = request.snapshot;
  response.size = file->size();
  response.position = request.position;
  response.bytes =
      file->read(request.position, std::clamp<std::int64_t>(bytes_max, 1, kFetchBytesMax));
  return response;
}

wire::DescribeQuorumResponse::Partition RaftClient::describe_quorum() const {
  if (!leadership_) {
    return {.error = Error::kNotLeaderOrFollower, .message = "This node does not lead the quorum."};
  }
  wire::DescribeQuorumResponse::Partition quorum{
      .leader = options_.id, .epoch = election_.epoch, .high_watermark = high_watermark_of_epoch()};
  const std::int64_t now_ms = platform_.clock.unix_time_ms();
  for (const BrokerId voter : voters_) {
    if (voter == options_.id) quorum.voters.push_back({voter, {}, log_.end(), now_ms, now_ms});
    if (voter != options_.id) quorum.voters.push_back(leadership_->replicas.at(voter).progress);
  }
  for (const auto& [id, replica] : leadership_->replicas) {
    if (!is_voter(id)) quorum.observers.push_back(replica.progress);
  }
  return quorum;
}

}  // namespace brokerlab::raft
