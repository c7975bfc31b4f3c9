// What the viewers are sent. One thread looks at the lab and posts here, and each viewer waits for
// what it has not seen, so forty of them cost the lab no more than one. Any thread may use it.
#pragma once
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "lab/command/json.h"

namespace brokerlab::lab {

class ViewerUpdates {
 public:
  ViewerUpdates() { restart(); }

  // Call it for another lab, or for the same lab after a restart. Viewers then forget what they
  // have.
  void restart();
  void post(Json scene, const std::vector<Json>& events, const std::vector<Json>& samples);
  void post_lesson(Json lesson);
  void post_room(Json room);
  void close();  // Ends every wait.

  // Returns all that is newer than `version` of `run`, as soon as there is any, or after a second.
  [[nodiscard]] Json await(const std::string& run, std::int64_t version);
  [[nodiscard]] bool has_viewers() const;

 private:
  using Ring = std::deque<std::pair<std::int64_t, Json>>;  // Each with the version that it came in.

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::string run_;
  std::int64_t version_ = 0;
  Json scene_;
  Json lesson_;
  Json room_;
  Ring events_;
  Ring samples_;
  std::chrono::steady_clock::time_point asked_at_ = std::chrono::steady_clock::now();
  bool closed_ = false;
};

}  // namespace brokerlab::lab
