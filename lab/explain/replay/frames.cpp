#include "lab/explain/replay/frames.h"

#include <algorithm>
#include <map>

#include "brokerd/events/broker.h"
#include "lab/explain/replay/replayed_cluster.h"

namespace brokerlab::lab {
namespace {

// Past this, frames are left out evenly. A browser opens this much quickly.
constexpr std::size_t kFramesBytesMax = std::size_t{12} << 20;
// Past this, only the last few events before each frame are kept. The timeline shows no more.
constexpr std::size_t kEventsBytesMax = std::size_t{6} << 20;
constexpr std::int64_t kSamplesMax = 4000;
constexpr Milliseconds kBurstGap{3};  // Events that follow each other so closely share a frame.

class FrameBuilder {
 public:
  // It keeps one of every `stride` frames.
  FrameBuilder(const Recording& recording, std::size_t stride)
      : recording_(recording),
        stride_(stride),
        tick_(std::max<Duration>(
            {recording.stretch, Milliseconds(1), recording.end.time_since_epoch() / kSamplesMax})),
        cluster_(recording) {
    for (const JournalEntry& entry : recording.events) {
      if (entry.event.what.is<event::SessionExpired>())
        expiries_[entry.event.cause].push_back(&entry);
    }
  }

  // False if the frames are too large.
  bool build() {
    const Timeline& events = recording_.events;
    while (played_ < events.size() && bytes_ <= kFramesBytesMax) {
      const JournalEntry& entry = events[played_];
      run_until(std::min(entry.time, recording_.end));
      cluster_.play(entry);
      if (const auto caused = expiries_.find(entry.id); caused != expiries_.end()) {
        for (const JournalEntry* expiry : caused->second) cluster_.expect_expiry(*expiry);
      }
      ++played_;
      if (played_ == events.size() || events[played_].actor == "ctl" || entry.actor == "ctl" ||
          events[played_].time - entry.time > kBurstGap) {
        offer_frame(entry.time);
      }
    }
    run_until(recording_.end);
    cluster_.finish(recording_);
    add_frame(recording_.end);
    return bytes_ <= kFramesBytesMax || frames_.size() == 1;
  }

  [[nodiscard]] Json result() const {
    for (std::size_t most = recording_.events.size();; most /= 2) {
      if (const auto replay = result_with_events(most)) return *replay;
    }
  }

 private:
  struct Frame {
    Json scene;
    std::size_t played = 0;  // How many events came before it.
  };

  // It keeps at most that many events between two frames. Nothing if they are too large.
  [[nodiscard]] std::optional<Json> result_with_events(std::size_t most) const {
    std::vector<Json> frames;
    std::vector<Json> events;
    std::size_t next = 0;
    std::size_t bytes = 0;
    for (const auto& [scene, played] : frames_) {
      for (next = std::max(next, played - std::min(played, most)); next < played; ++next) {
        bytes += events.emplace_back(Json::verbatim(to_json_line(recording_.events[next])))
                     .text()
                     .size();
        if (bytes > kEventsBytesMax) return std::nullopt;
      }
      frames.push_back(Json::object({{"scene", scene}, {"events", events.size()}}));
    }
    return Json::object({{"frames", frames}, {"events", events}, {"samples", samples_}});
  }

  void run_until(Instant time) {
    for (; sampled_ + tick_ <= time && bytes_ <= kFramesBytesMax; sampled_ += tick_) {
      play_traffic_until(sampled_ + tick_);
      const Snapshot& cluster = cluster_.snapshot_at(sampled_ + tick_).cluster;
      const bool session_is_ending = std::ranges::any_of(cluster.brokers, [&](auto& each) {
        return each.session && !renews_session(cluster, each);
      });
      if (std::exchange(had_traffic_, false) || session_is_ending) offer_frame(cluster.now);
      samples_.push_back(sample_json(cluster, double(std::exchange(acked_, 0)) / in_seconds(tick_),
                                     std::exchange(wait_, std::nullopt)));
    }
    play_traffic_until(time);
  }

  void play_traffic_until(Instant time) {
    const std::vector<Traffic>& all = recording_.traffic;
    for (; traffic_played_ < all.size() && all[traffic_played_].time <= time; ++traffic_played_) {
      cluster_.play(all[traffic_played_]);
      acked_ += all[traffic_played_].acked;
      had_traffic_ = true;
      const Traffic& traffic = all[traffic_played_];
      if (!traffic.client && traffic.acked + traffic.failed > 0)
        wait_ = std::max(wait_.value_or(Duration::zero()), traffic.wait);
    }
  }

  void offer_frame(Instant time) {
    if (++offered_ % stride_ == 0) add_frame(time);
  }

  void add_frame(Instant time) {
    frames_.push_back({page_snapshot_json(cluster_.snapshot_at(time)), played_});
    bytes_ += frames_.back().scene.text().size();
  }

  const Recording& recording_;
  std::size_t stride_;
  Duration tick_;
  ReplayedCluster cluster_;
  std::map<EventId, std::vector<const JournalEntry*>> expiries_;  // By their cause.
  std::size_t played_ = 0;                                        // Events.
  std::size_t traffic_played_ = 0;                                // Traffic.
  std::size_t offered_ = 0;
  std::size_t bytes_ = 0;
  Instant sampled_;
  std::int64_t acked_ = 0;  // These three since the last sample.
  bool had_traffic_ = false;
  std::optional<Duration> wait_;
  std::vector<Frame> frames_;
  std::vector<Json> samples_;
};

}  // namespace

Json replay_json(const Recording& recording) {
  for (std::size_t stride = 1;; stride *= 2) {
    FrameBuilder builder(recording, stride);
    if (builder.build()) return builder.result();
  }
}

}  // namespace brokerlab::lab
