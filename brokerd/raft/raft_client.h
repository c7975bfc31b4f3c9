// One node's part in Raft, as a voter or as an observer. It knows no metadata. Kafka:
// KafkaRaftClient.
//
// Read quorum_state.h for the roles and rules.h for the rules. This class applies them:
//
//   raft_client.cpp  start and stop, changes of role, and what listeners are told
//   election.cpp     pre-votes and votes
//   leader.cpp       serving fetches, committing, and resigning
//   follower.cpp     fetching, truncating, and copying a snapshot
//
// Whatever happens, be it a request, an answer or a timer, first changes the state and then calls
// act(), which does all that the new state calls for.
#pragma once
#include <functional>
#include <list>
#include <optional>
#include <set>
#include <string>

#include "brokerd/raft/peers.h"
#include "brokerd/raft/raft_log.h"
#include "brokerd/wire/describe_quorum.h"
#include "brokerd/wire/fetch_snapshot.h"
#include "brokerd/wire/quorum_epoch.h"
#include "brokerd/wire/vote.h"

namespace brokerlab::raft {

class RaftClient : public ReplicatedLog {
 public:
  // `on_fatal` gets a sentence if this node cannot go on, and the event that led to that. It has
  // then stopped, and the process must exit. A failure of the disk is left to Disk::on_failure.
  using OnFatal = std::function<void(const std::string& reason, EventId cause)>;
  RaftClient(Platform platform, Options options, OnFatal on_fatal);

  // Opens the folder __cluster_metadata-0, which it creates if need be. Lock the disk first.
  void start(EventId cause);
  // A leader first tells the others to elect a successor. `done` is never called from inside.
  void shut_down(EventId cause, std::function<void()> done);

  void add_listener(LogListener& listener) override { listeners_.push_back(&listener); }
  [[nodiscard]] BrokerId leader() const override;
  [[nodiscard]] Offset end() const override { return is_open_ ? log_.end() : Offset{0}; }
  void append(const std::vector<std::string>& values) override;
  [[nodiscard]] bool is_snapshot_due() const override;
  void write_snapshot(const Snapshot& snapshot) override;

  // The leader that this node knows. Its only listener is the one that Options names.
  [[nodiscard]] std::optional<BrokerInfo> find_leader() const;
  // What this node knows to be committed. It is unknown until a leader has said.
  [[nodiscard]] std::optional<Offset> high_watermark() const;
  [[nodiscard]] ControllerEpoch epoch() const { return ControllerEpoch{raw(election_.epoch)}; }
  [[nodiscard]] const Options& options() const { return options_; }
  // It leaves `is_broker`, `last_change` and `sessions` alone.
  void fill_view(QuorumView& view) const;

  // The requests of other nodes. Each takes and gives the entry of the metadata partition.
  using VoteRequest = wire::VoteRequest::Partition;
  using VoteResponse = wire::VoteResponse::Partition;
  using EpochResponse = wire::QuorumEpochResponse::Partition;
  using FetchResponse = wire::FetchResponse::Partition;
  using SnapshotResponse = wire::FetchSnapshotResponse::Partition;
  struct Fetch {
    BrokerId replica = kNoBroker;
    wire::FetchRequest::Partition request;
    std::int64_t bytes_max = 0;
    Duration wait_max{};  // For news.
    std::function<void(FetchResponse)> done;
    Instant deadline{};  // handle() sets it.
  };
  [[nodiscard]] VoteResponse handle(const VoteRequest& request);
  [[nodiscard]] EpochResponse handle(const wire::BeginQuorumEpochRequest::Partition& request);
  [[nodiscard]] EpochResponse handle(const wire::EndQuorumEpochRequest::Partition& request);
  void handle(Fetch fetch);
  [[nodiscard]] SnapshotResponse handle(const wire::FetchSnapshotRequest::Partition& request,
                                        BrokerId replica, std::int64_t bytes_max);
  [[nodiscard]] wire::DescribeQuorumResponse::Partition describe_quorum() const;

 private:
  // Of one fetch, or one piece of a snapshot. A larger batch still comes whole.
  static constexpr std::int32_t kFetchBytesMax = 1 << 20;

  // What a leader knows of another node.
  struct Replica {
    wire::DescribeQuorumResponse::Replica progress;
    Offset leader_end_at_fetch = kNoOffset;
    Instant heard_at;  // Its last fetch, or the start of the epoch.
  };
  struct Leadership {
    Offset epoch_start{0};
    std::map<BrokerId, Replica> replicas;  // The other voters, and the observers that have fetched.
  };
  struct Download {
    SnapshotId id;
    std::string file;
  };
  struct Stop {
    EventId cause = EventId::kNone;
    std::function<void()> done;
    bool has_resigned = false;
    bool is_awaited = false;  // A voter has heard of the resignation, and may need this one's vote.
  };

  // raft_client.cpp
  [[nodiscard]] bool is_running() const;
  [[nodiscard]] bool is_voter(BrokerId node) const { return options_.voters.contains(node); }
  [[nodiscard]] BrokerList other_voters() const { return without(voters_, options_.id); }
  [[nodiscard]] std::string own_name() const;
  [[nodiscard]] std::optional<std::string> load();
  void become(QuorumRole role, const Election& election, EventId cause);
  void enter_role();
  void start_role_timer(Duration delay);
  void store_election();
  void learn_of(wire::CurrentLeader current, EventId cause);
  [[nodiscard]] bool is_answer_current(std::optional<wire::CurrentLeader> current,
                                       wire::Cause cause);
  [[nodiscard]] Error check_epoch_of_request(Epoch epoch) const;
  [[nodiscard]] Error check_sender(BrokerId voter) const;
  template <class Response>
  [[nodiscard]] Response response_with(Error error) const {
    return {.error = is_running() ? error : Error::kBrokerNotAvailable,
            .current_leader = wire::CurrentLeader{election_.leader, election_.epoch},
            .cause = role_cause_};
  }
  void act();
  void act_soon();
  void tell_of_leader();
  void tell_of_commits();
  void stop();
  void fail(const std::string& reason, EventId cause);
  void fail_for_damage(const std::string& what);

  // election.cpp
  [[nodiscard]] Duration draw_election_timeout();
  void on_role_timeout();
  void on_fetch_timeout();
  void become_prospective(EventId cause, const std::string& reason);
  void ask_for_votes();
  void act_on_ballots();
  void give_up_pre_vote();
  void cast_vote(const VoteRequest& request, VoteAnswer answer);

  // leader.cpp
  void become_leader();
  void find_silent_replicas();
  void announce_epoch();
  void check_quorum();
  void resign(EventId cause, const std::string& reason);
  void announce_resignation();
  [[nodiscard]] Error check_leader_request(Epoch epoch) const;
  [[nodiscard]] FetchResponse compare_logs(const wire::FetchRequest::Partition& request) const;
  Replica& note_contact(BrokerId replica);
  void note_progress(Replica& replica, const wire::FetchRequest::Partition& request);
  void commit();
  [[nodiscard]] Offset high_watermark_of_epoch() const;
  void answer_fetches();

  // follower.cpp
  [[nodiscard]] Error take_word_of_leader(wire::CurrentLeader leader, wire::Cause cause);
  void fetch();
  [[nodiscard]] bool take_records(BrokerId from, const FetchResponse* response);
  void truncate(LogEnd in_leader);
  void fetch_snapshot();
  [[nodiscard]] bool take_snapshot_piece(const SnapshotResponse* response);
  void note_successful_fetch();
  [[nodiscard]] bool drop_lost_records();
  void fail_for_lost_records();

  Platform platform_;
  Options options_;
  BrokerList voters_;
  OnFatal on_fatal_;
  RaftLog log_;
  Peers peers_;
  bool is_open_ = false;
  bool has_stopped_ = false;
  std::optional<Stop> stop_;

  QuorumRole role_ = QuorumRole::kUnattached;
  Election election_;
  Election stored_election_;  // Nothing is sent while it differs from `election_`.
  EventId role_cause_ = EventId::kNone;

  // These belong to one role, and each change of role clears them.
  Ballots ballots_;                       // A prospective voter or a candidate.
  std::optional<Leadership> leadership_;  // The leader.
  std::set<BrokerId> uninformed_;         // The voters that a leader or a resigned one has to tell.
  BrokerList successors_;                 // A resigned leader.
  bool has_fetched_ = false;              // A follower, and so are the next three.
  bool asks_another_ = false;             // The last fetch from the leader failed.
  std::optional<Download> download_;
  std::optional<EventId> resignation_;  // Its leader has said that it has resigned.

  // A node that is cut off tries pre-votes again and again. Only the first is an event.
  EventId pre_vote_ = EventId::kNone;
  bool has_reported_leader_ = false;  // In an event, since this process started.
  std::list<Fetch> fetches_;          // Those that wait for news: at most one for each connection.

  std::vector<LogListener*> listeners_;
  std::pair<BrokerId, Epoch> told_leader_{kNoBroker, Epoch{0}};
  bool knows_high_watermark_ = false;
  Offset told_end_{0};  // The listeners have been given all below it.
  std::int64_t told_time_ms_ = 0;
  std::int64_t bytes_since_snapshot_ = 0;
  std::int64_t first_time_since_snapshot_ms_ = 0;

  Timer role_timer_;  // The election timeout, the fetch timeout, or check-quorum.
  Instant role_deadline_;
  Timer announce_timer_;
  Timer fetch_wait_timer_;
  Timer action_timer_;
  Timer stop_timer_;
};

}  // namespace brokerlab::raft
