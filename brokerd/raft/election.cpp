// Standing for election, and voting.
#include <fmt/core.h>

#include "brokerd/events/quorum.h"
#include "brokerd/raft/raft_client.h"

namespace brokerlab::raft {

// The timeouts differ by chance, so that voters seldom stand at the same moment.
Duration RaftClient::draw_election_timeout() {
  const auto span = std::max<std::int64_t>(options_.election_timeout / Milliseconds{1}, 1);
  return options_.election_timeout + Milliseconds{platform_.random.below(span)};
}

void RaftClient::on_role_timeout() {
  switch (role_) {
    case QuorumRole::kFollower:
      return on_fetch_timeout();
    case QuorumRole::kUnattached:
      return become_prospective(role_cause_,
                                fmt::format("knows no leader of epoch {}", election_.epoch));
    case QuorumRole::kProspective:
      return give_up_pre_vote();
    case QuorumRole::kCandidate:
      return become_prospective(role_cause_,
                                fmt::format("has not won epoch {} in time", election_.epoch));
    case QuorumRole::kLeader:
      return check_quorum();
    case QuorumRole::kResigned:
      become(QuorumRole::kUnattached, {.epoch = after(election_.epoch)}, role_cause_);
      if (other_voters().empty()) start_role_timer(Duration::zero());
  }
}

void RaftClient::on_fetch_timeout() {
  if (resignation_) {
    return become_prospective(
        *resignation_, fmt::format("has heard that controller {} has resigned", election_.leader));
  }
  become_prospective(platform_.journal.cause_of_silence(options_.id, election_.leader),
                     fmt::format("has not fetched from controller {} for {:g} s", election_.leader,
                                 in_seconds(options_.fetch_timeout)));
}

void RaftClient::become_prospective(EventId cause, const std::string& reason) {
  if (stop_) return;
  if (pre_vote_ == EventId::kNone) {
    pre_vote_ = platform_.journal.record(
        {.what = event::PreVoteStarted{epoch()},
         .cause = cause,
         .text =
             fmt::format("Controller {} {}. It asks the other voters whether they would vote for "
                         "it, and does not raise its epoch yet.",
                         options_.id, reason)});
  }
  become(QuorumRole::kProspective, election_, pre_vote_);
}

void RaftClient::give_up_pre_vote() {
  const bool knows_leader = election_.leader != kNoBroker;
  become(knows_leader ? QuorumRole::kFollower : QuorumRole::kUnattached, election_, role_cause_);
  if (election_.epoch == Epoch{0} && options_.stands_first)
    start_role_timer(options_.retry_backoff);
}

void RaftClient::ask_for_votes() {
  const LogEnd own = log_.last();
  const VoteRequest request{.epoch = election_.epoch,
                            .candidate = options_.id,
                            .candidate_directory = options_.directory_id,
                            .last_epoch = own.epoch,
                            .log_end = own.end,
                            .is_pre_vote = role_ == QuorumRole::kProspective,
                            .cause = role_cause_};
  for (const BrokerId voter : voters_) {
    if (ballots_.contains(voter) || !peers_.is_ready(voter)) continue;
    const auto take = [this, voter, asked_as = role_](const VoteResponse* response) {
      if (response == nullptr) return false;
      if (!is_answer_current(response->current_leader, response->cause) || role_ != asked_as)
        return role_ != asked_as;
      if (response->error != Error::kNone) return false;
      ballots_[voter] = response->is_granted;
      return true;
    };
    peers_.send(voter,
                wire::VoteRequest{.voter = voter, .topics = {{wire::kMetadataTopic, {request}}}},
                take);
  }
}

// A candidate that has lost waits for its timeout, so that the winner has time to announce itself.
void RaftClient::act_on_ballots() {
  const auto tally = [this] { return count_votes(ballots_, voters_.size()); };
  if (role_ == QuorumRole::kProspective && tally() == Tally::kLost) give_up_pre_vote();
  if (role_ == QuorumRole::kProspective && tally() == Tally::kWon) {
    become(QuorumRole::kCandidate, {.epoch = after(election_.epoch), .voted_for = options_.id},
           role_cause_);
    store_election();
    if (!is_running()) return;
    role_cause_ = platform_.journal.record(
        {.what = event::CandidacyStarted{epoch()},
         .cause = role_cause_,
         .text =
             fmt::format("A majority would vote for controller {}. It begins epoch {}, votes for "
                         "itself, and asks for the other votes.",
                         options_.id, election_.epoch)});
  }
  if (role_ == QuorumRole::kCandidate && tally() == Tally::kWon) become_leader();
}

RaftClient::VoteResponse RaftClient::handle(const VoteRequest& request) {
  // A candidate has raised its epoch, so it cannot have a record of that epoch.
  const bool is_possible = request.last_epoch >= Epoch{0} && request.log_end >= Offset{0} &&
                           (request.is_pre_vote ? request.last_epoch <= request.epoch
                                                : request.last_epoch < request.epoch);
  if (!is_possible) return response_with<VoteResponse>(Error::kInvalidRequest);
  Error error = check_epoch_of_request(request.epoch);
  if (error == Error::kNone) error = check_sender(request.candidate);
  if (error != Error::kNone) return response_with<VoteResponse>(error);

  learn_of({kNoBroker, request.epoch}, request.cause.value_or(EventId::kNone));
  const Voter self{role_, election_, has_fetched_, log_.last()};
  const LogEnd candidate_log{request.last_epoch, request.log_end};
  const VoteAnswer answer = request.is_pre_vote
                                ? answer_pre_vote(self, candidate_log)
                                : answer_vote(self, request.candidate, candidate_log);
  if (!request.is_pre_vote) cast_vote(request, answer);
  act();
  auto response = response_with<VoteResponse>(Error::kNone);
  response.is_granted = answer == VoteAnswer::kGranted && is_running();
  return response;
}

void RaftClient::cast_vote(const VoteRequest& request, VoteAnswer answer) {
  const EventId cause = request.cause.value_or(EventId::kNone);
  if (answer == VoteAnswer::kGranted) {
    if (election_.voted_for == request.candidate) return;
    election_.voted_for = request.candidate;
    start_role_timer(draw_election_timeout());  // The candidate gets time to win.
    store_election();
    if (!is_running()) return;
    role_cause_ = platform_.journal.record(
        {.what = event::VoteGranted{epoch(), request.candidate},
         .cause = cause,
         .text =
             fmt::format("Controller {} gives its vote of epoch {} to controller {}, whose log is "
                         "at least as recent as its own.",
                         options_.id, election_.epoch, request.candidate)});
    return;
  }
  std::string reason = fmt::format(
      "its own log is more recent. That log ends at offset {} in epoch {}, and the candidate's at "
      "offset {} in epoch {}",
      log_.end(), log_.last().epoch, request.log_end, request.last_epoch);
  if (answer == VoteAnswer::kHasLeader)
    reason = fmt::format("controller {} has already won", election_.leader);
  if (answer == VoteAnswer::kHasVoted)
    reason = fmt::format("it has already voted for controller {}", election_.voted_for);
  platform_.journal.record(
      {.what = event::VoteRefused{epoch(), request.candidate},
       .cause = cause,
       .text = fmt::format("Controller {} refuses controller {} its vote of epoch {}: {}.",
                           options_.id, request.candidate, election_.epoch, reason)});
}

}  // namespace brokerlab::raft
