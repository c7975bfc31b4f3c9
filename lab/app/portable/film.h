// What a simulated run has computed, and the page has not shown yet.
//
// A command runs to its end at full speed, because a Worker cannot wait. A frame is taken now and
// then on its way, and the frames are shown afterwards at the pace of real time.
#pragma once
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/script/view.h"
#include "lab/ui/page/live_view.h"

namespace brokerlab::lab {

inline constexpr Milliseconds kFrameInterval{70};

struct Frame {
  Duration moment{};
  std::size_t moves_begun = 0;
  Duration delay{};       // The real time from the frame before it.
  bool restarts = false;  // The page must forget its events.
  std::optional<PageUpdate> update;
  std::map<std::string, Json> parts;  // Those that have changed, such as "lesson".
  std::vector<Cue> cues;              // For the room.
};

class Film {
 public:
  // Empties it, and forgets the lab. The next frame has all parts, and all events so far.
  void start_afresh();
  void forget_parts() { parts_.clear(); }

  // These two go into the next frame.
  void set(const std::string& part, const Json& value);
  void add_cue(const Cue& cue) { next_.cues.push_back(cue); }

  // `context` must stay the same until `start_afresh`. `real_time` measures what an audit costs.
  void take_frame(Context& context, std::size_t moves_begun, bool must_audit,
                  const std::function<Duration()>& real_time);

  [[nodiscard]] bool empty() const { return frames_.empty(); }
  [[nodiscard]] const Frame& first() const { return frames_.front(); }
  [[nodiscard]] const Frame& last() const { return frames_.back(); }
  [[nodiscard]] Frame take_first();

 private:
  std::deque<Frame> frames_;
  Frame next_;
  std::map<std::string, Json> parts_;  // The latest of each.
  Duration taken_at_{};

  std::optional<std::string> identity_;
  std::optional<LiveView> view_;
  Audits audits_;
  Duration audit_due_{};
};

}  // namespace brokerlab::lab
