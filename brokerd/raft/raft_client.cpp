// Start and stop, changes of role, and what the listeners are told.
#include "brokerd/raft/raft_client.h"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"

namespace brokerlab::raft {
namespace {

constexpr const char* kQuorumStateFile = "quorum-state";
// In a new cluster, the other voters give the one that should stand first this long to start.
constexpr Duration kFirstLeaderWait = std::chrono::seconds{5};

}  // namespace

RaftClient::RaftClient(Platform platform, Options options, OnFatal on_fatal)
    : platform_(platform),
      options_(std::move(options)),
      on_fatal_(std::move(on_fatal)),
      log_(platform, options_),
      peers_(platform, options_, [this] { act(); }),
      role_timer_(platform.clock),
      announce_timer_(platform.clock),
      fetch_wait_timer_(platform.clock),
      action_timer_(platform.clock),
      stop_timer_(platform.clock) {
  for (const auto& [voter, endpoint] : options_.voters) voters_.push_back(voter);
  assert(!voters_.empty());
}

void RaftClient::start(EventId cause) {
  if (const std::optional<std::string> problem = load()) {
    if (!platform_.disk.failure()) fail(*problem, cause);
    return;
  }
  is_open_ = true;
  role_cause_ = cause;
  role_ = role_after_restart(election_, options_.id);
  enter_role();

  const bool is_new = election_.epoch == Epoch{0};
  if (voters_ == BrokerList{options_.id} || (is_new && options_.stands_first)) {
    start_role_timer(Duration::zero());
  } else if (is_new && options_.another_stands_first) {
    start_role_timer(kFirstLeaderWait + draw_election_timeout());
  }
  act_soon();
}

std::optional<std::string> RaftClient::load() {
  if (auto problem = log_.open()) return problem;
  const std::string path = path_in_log_folder(kQuorumStateFile);
  if (const std::optional<std::string> text = platform_.disk.read_file(path)) {
    const std::optional<Election> stored = parse_quorum_state(*text);
    if (!stored) {
      return fmt::format(
          "{} is damaged, so this node does not know how it has voted. Restore that "
          "file, or wipe the node.",
          path);
    }
    election_ = stored_election_ = *stored;
  }
  if (log_.last().epoch > kEpochMax) {
    return fmt::format("{} is damaged: it ends in epoch {}. Wipe this node.", kLogFolder,
                       log_.last().epoch);
  }
  if (log_.last().epoch > election_.epoch) election_ = {.epoch = log_.last().epoch};
  for (const BrokerId named : {election_.leader, election_.voted_for}) {
    if (named == kNoBroker || is_voter(named)) continue;
    return fmt::format(
        "{} names controller {}, which is not in controller.quorum.voters. The "
        "voters of a cluster cannot be changed, so restore that setting.",
        path, named);
  }
  return std::nullopt;
}

void RaftClient::shut_down(EventId cause, std::function<void()> done) {
  stop_ = {cause, std::move(done)};
  stop_timer_.start(Duration::zero(), [this] {
    if (!is_running() || role_ != QuorumRole::kLeader) return stop();
    stop_->has_resigned = true;
    resign(stop_->cause, "it is stopping");
    stop_timer_.start(options_.election_timeout, [this] { stop(); });
    act();
  });
}

void RaftClient::stop() {
  if (is_running()) log_.sync();
  has_stopped_ = true;
  peers_.reset({});
  for (Timer* timer : {&role_timer_, &announce_timer_, &action_timer_, &stop_timer_})
    timer->cancel();
  answer_fetches();
  if (stop_ && stop_->done) stop_timer_.start(Duration::zero(), std::exchange(stop_->done, {}));
}

void RaftClient::fail(const std::string& reason, EventId cause) {
  stop();
  on_fatal_(reason, cause);
}

bool RaftClient::is_running() const {
  return is_open_ && !has_stopped_ && !platform_.disk.failure();
}

std::string RaftClient::own_name() const {
  return fmt::format("{} {}", is_voter(options_.id) ? "Controller" : "Broker", options_.id);
}

// Every change of role goes through here.
void RaftClient::become(QuorumRole role, const Election& election, EventId cause) {
  assert(is_legal_change(role_, role) && is_legal_change(election_, election));
  assert(role != QuorumRole::kFollower || election.leader != options_.id);
  if (role_ == QuorumRole::kLeader && role != QuorumRole::kResigned) {
    platform_.journal.record(
        {.what = event::ControllerResigned{epoch()},
         .cause = cause,
         .text = fmt::format("Controller {} no longer leads epoch {}: it has learned of epoch {}.",
                             options_.id, election_.epoch, election.epoch)});
  }
  if (election.epoch != election_.epoch) pre_vote_ = EventId::kNone;
  role_ = role;
  election_ = election;
  role_cause_ = cause;
  enter_role();
}

void RaftClient::enter_role() {
  ballots_.clear();
  leadership_.reset();
  uninformed_.clear();
  successors_.clear();
  has_fetched_ = asks_another_ = false;
  download_.reset();
  resignation_.reset();
  role_timer_.cancel();
  announce_timer_.cancel();
  peers_.reset(role_ == QuorumRole::kLeader ? options_.fetch_timeout / 2
                                            : 5 * options_.retry_backoff);

  if (role_ == QuorumRole::kProspective || role_ == QuorumRole::kCandidate)
    ballots_[options_.id] = true;
  if (role_ == QuorumRole::kLeader || role_ == QuorumRole::kResigned) {
    for (const BrokerId voter : other_voters()) uninformed_.insert(voter);
  }
  if (role_ == QuorumRole::kFollower) {
    start_role_timer(options_.fetch_timeout);
  } else if (role_ != QuorumRole::kLeader) {
    start_role_timer(draw_election_timeout());
  }
}

void RaftClient::start_role_timer(Duration delay) {
  if (!is_voter(options_.id)) return;
  role_deadline_ = platform_.clock.now() + delay;
  role_timer_.start(delay, [this] {
    if (is_running()) on_role_timeout();
    act();
  });
}

// An observer never votes, so it need not wait for the disk.
void RaftClient::store_election() {
  if (std::exchange(stored_election_, election_) == election_) return;
  platform_.disk.replace_later(path_in_log_folder(kQuorumStateFile),
                               format_quorum_state(election_, voters_));
  if (is_voter(options_.id)) platform_.disk.finish_background_work();
}

// Takes in what another node has said of the epoch and its leader. If that leader is this node, it
// has lost its disk since, and takes only the epoch. Kafka: maybeTransition.
void RaftClient::learn_of(wire::CurrentLeader current, EventId cause) {
  const bool is_newer = current.epoch > election_.epoch;
  if (current.epoch < election_.epoch || (!is_newer && election_.leader != kNoBroker)) return;
  Election next = is_newer ? Election{.epoch = current.epoch} : election_;
  if (current.id != kNoBroker && current.id != options_.id) {
    next.leader = current.id;
    become(QuorumRole::kFollower, next, cause);
    has_reported_leader_ = true;
    pre_vote_ = EventId::kNone;
    role_cause_ = platform_.journal.record(
        {.what = event::ControllerFound{epoch(), next.leader},
         .cause = cause,
         .text = fmt::format("{} learns that controller {} leads epoch {}, and fetches the "
                             "metadata log from it.",
                             own_name(), next.leader, next.epoch)});
  } else if (is_newer) {
    const bool keeps_timeout = role_timer_.running() && role_ != QuorumRole::kFollower &&
                               role_ != QuorumRole::kLeader && election_.epoch > Epoch{0};
    const Instant deadline = role_deadline_;
    become(QuorumRole::kUnattached, next, cause);
    // Otherwise a candidate that cannot win could keep this voter from ever standing.
    if (keeps_timeout) start_role_timer(deadline - platform_.clock.now());
  }
}

// Every answer names the epoch and the leader that its sender knows. This returns false if the rest
// of the answer belongs to another epoch. Kafka: maybeHandleCommonResponse.
bool RaftClient::is_answer_current(std::optional<wire::CurrentLeader> current, wire::Cause cause) {
  if (!is_running() || !current || current->epoch < election_.epoch || current->epoch > kEpochMax)
    return false;
  if (current->id != kNoBroker && !is_voter(current->id)) {
    fail(fmt::format("the quorum's leader is controller {}, which is not in this node's "
                     "controller.quorum.voters. Give all nodes the same list.",
                     current->id),
         EventId::kNone);
    return false;
  }
  const bool is_same_epoch = current->epoch == election_.epoch;
  if (is_same_epoch && current->id != kNoBroker && election_.leader != kNoBroker &&
      current->id != election_.leader) {
    fail(
        fmt::format("both controller {} and controller {} have led epoch {}. That is only possible "
                    "after controllers have lost their disks. Wipe this node.",
                    election_.leader, current->id, election_.epoch),
        cause.value_or(EventId::kNone));
    return false;
  }
  learn_of(*current, cause.value_or(EventId::kNone));
  return is_same_epoch;
}

Error RaftClient::check_epoch_of_request(Epoch epoch) const {
  if (!is_running()) return Error::kBrokerNotAvailable;
  if (epoch > kEpochMax) return Error::kInvalidRequest;
  return epoch < election_.epoch ? Error::kFencedLeaderEpoch : Error::kNone;
}

Error RaftClient::check_sender(BrokerId voter) const {
  if (voter < BrokerId{0} || voter == options_.id) return Error::kInvalidRequest;
  return is_voter(voter) && is_voter(options_.id) ? Error::kNone : Error::kInconsistentVoterSet;
}

void RaftClient::act() {
  if (is_running()) act_on_ballots();
  if (is_running()) store_election();
  if (!is_running()) return answer_fetches();

  // A leader that has lost office must know it before it hears of a commit, or it might append.
  tell_of_leader();
  if (role_ == QuorumRole::kLeader) commit();
  tell_of_commits();
  tell_of_leader();
  answer_fetches();
  if (!is_running()) return;

  switch (role_) {
    case QuorumRole::kUnattached:
    case QuorumRole::kFollower:
      fetch();
      break;
    case QuorumRole::kProspective:
    case QuorumRole::kCandidate:
      ask_for_votes();
      break;
    case QuorumRole::kLeader:
      announce_epoch();
      break;
    case QuorumRole::kResigned:
      announce_resignation();
      break;
  }
  // A leader that stops stays until it has a successor, unless nobody is left to succeed it.
  if (stop_ && stop_->has_resigned) {
    const bool is_alone =
        role_ == QuorumRole::kResigned && uninformed_.empty() && !stop_->is_awaited;
    if (role_ == QuorumRole::kFollower || is_alone) stop();
  }
}

// The leader sends new records first and syncs them second, so that its followers sync meanwhile.
void RaftClient::act_soon() {
  action_timer_.start(Duration::zero(), [this] {
    act();
    if (!is_running() || role_ != QuorumRole::kLeader) return;
    log_.sync();
    act();
  });
}

BrokerId RaftClient::leader() const {
  return role_ == QuorumRole::kResigned ? kNoBroker : election_.leader;
}

std::optional<BrokerInfo> RaftClient::find_leader() const {
  if (!is_voter(leader())) return std::nullopt;
  return voter_info(options_, leader());
}

std::optional<Offset> RaftClient::high_watermark() const {
  if (!knows_high_watermark_) return std::nullopt;
  return log_.high_watermark();
}

void RaftClient::tell_of_leader() {
  const bool is_catching_up = leadership_ && told_end_ <= leadership_->epoch_start;
  const std::pair news{is_catching_up ? kNoBroker : leader(), election_.epoch};
  if (!is_running() || std::exchange(told_leader_, news) == news) return;
  for (LogListener* listener : listeners_)
    listener->on_leader_change(news.first, epoch(), role_cause_);
}

void RaftClient::tell_of_commits() {
  if (!knows_high_watermark_ || told_end_ >= log_.high_watermark()) return;
  const std::optional<SnapshotId> newest = log_.newest_snapshot();
  if (newest && newest->end > told_end_) {
    const std::unique_ptr<File> file = log_.open_snapshot(*newest);
    const auto snapshot = decode_snapshot(*newest, file->read(0, file->size()).view());
    if (!snapshot) return fail_for_damage(snapshot_file_name(*newest));
    told_end_ = newest->end;
    bytes_since_snapshot_ = 0;
    for (LogListener* listener : listeners_) listener->on_snapshot(*snapshot);
  }
  while (told_end_ < log_.high_watermark()) {
    const Bytes bytes = log_.read(told_end_, log_.high_watermark(), kFetchBytesMax);
    std::string_view rest = bytes.view();
    do {
      const std::optional<StoredBatch> stored = take_batch(rest);
      if (!stored || stored->batch.base != told_end_)
        return fail_for_damage(fmt::format("the batch at offset {}", told_end_));
      told_end_ = stored->batch.end;
      told_time_ms_ = stored->timestamp_ms;
      if (bytes_since_snapshot_ == 0) first_time_since_snapshot_ms_ = told_time_ms_;
      for (LogListener* listener : listeners_) listener->on_commit(stored->batch);
    } while (!rest.empty());
    bytes_since_snapshot_ += std::ssize(bytes.view());
  }
  for (LogListener* listener : listeners_) listener->on_commits_end();
}

void RaftClient::fail_for_damage(const std::string& what) {
  if (platform_.disk.failure()) return;
  fail(fmt::format("{} in {} is damaged. Wipe this node, and it will fetch the metadata again.",
                   what, kLogFolder),
       EventId::kNone);
}

bool RaftClient::is_snapshot_due() const {
  if (bytes_since_snapshot_ == 0) return false;
  if (bytes_since_snapshot_ >= options_.bytes_between_snapshots) return true;
  const std::int64_t interval_ms = options_.snapshot_interval / Milliseconds{1};
  return interval_ms > 0 &&
         platform_.clock.unix_time_ms() - interval_ms >= first_time_since_snapshot_ms_;
}

void RaftClient::write_snapshot(const Snapshot& snapshot) {
  assert(snapshot.end <= told_end_);
  if (!is_running()) return;
  log_.write_snapshot(snapshot, told_time_ms_);
  bytes_since_snapshot_ = 0;
}

void RaftClient::fill_view(QuorumView& view) const {
  view.voters = voters_;
  view.role = role_;
  view.epoch = epoch();
  view.leader = leader();
  view.voted_for = election_.voted_for;
  view.log_start = log_.start();
  view.high_watermark = log_.high_watermark();
  view.log_end = end();
  view.replicas.clear();
  if (!leadership_) return;
  const wire::DescribeQuorumResponse::Partition quorum = describe_quorum();
  for (const auto* replicas : {&quorum.voters, &quorum.observers}) {
    for (const auto& replica : *replicas) view.replicas.push_back({replica.id, replica.log_end});
  }
}

}  // namespace brokerlab::raft
