// The latest messages of a cluster, for the page to draw. All come from the tap.
//
// At normal speed there are far too many, so it keeps samples: all steps of a few writes, and now
// and then one of each other kind of request. While the clock is slowed or frozen it keeps each.
#pragma once
#include <array>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "lab/ui/page/client_roster.h"
#include "lab/ui/page/record_trail.h"

namespace brokerlab::lab {

class MessageWindow {
 public:
  // `has_gap` says that entries were missed just before these lines.
  void take(const std::vector<TraceLine>& lines, bool has_gap, const Snapshot& cluster,
            const std::set<std::string>& loaded_topics);

  // The fields `messages`, `sampled`, `stopped`, `trails` and `parties` of a scene.
  [[nodiscard]] Json::Fields fields(const Snapshot& cluster) const;

 private:
  // Each has its own room, so that a load cannot push an election out.
  enum Shelf { kData, kControl, kIdle };
  struct Arrival {
    std::int64_t id = 0;
    Instant time;
    int depth = 0;  // How many messages came before it, each after the other.
  };
  using Link = std::pair<std::string, std::string>;

  void take_line(const TraceLine& line, const std::set<std::string>& loaded_topics);
  [[nodiscard]] bool is_on_a_trail(const DrawnMessage& message, bool is_loaded);
  void keep_stuck_trails(const Snapshot& cluster);
  void keep_trail(RecordTrail trail);
  [[nodiscard]] bool is_sampled(const DrawnMessage& message);
  [[nodiscard]] bool is_due(const std::string& subject, Duration rest, const std::string& budget,
                            std::size_t budget_max, Instant now);
  [[nodiscard]] bool joins_last_request(const DrawnMessage& message);
  void keep(DrawnMessage message);
  void keep_stopped(DrawnMessage message);

  double speed_ = 1;
  bool keeps_all_ = false;
  std::int64_t last_id_ = 0;
  ClientRoster roster_;
  std::array<std::deque<DrawnMessage>, 3> shelves_;
  std::map<Link, DrawnMessage> stopped_;  // The latest that a cut has stopped, by its two ends.
  std::deque<RecordTrail> trails_;
  std::map<TopicPartition, RecordTrail> unsampled_;  // A write that has no answer yet.
  std::map<std::string, Instant> sampled_at_;
  std::map<std::string, std::deque<Instant>> budgets_;
  std::set<std::tuple<std::string, std::string, wire::ApiKey>> unanswered_;  // Of the samples.
  std::map<std::pair<std::string, std::string>, Arrival> arrivals_;  // By party and subject.
};

}  // namespace brokerlab::lab
