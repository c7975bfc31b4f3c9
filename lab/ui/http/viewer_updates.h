// The page's feed, for a server: each viewer waits for what it has not seen. Any thread may use it.
#pragma once
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>

#include "lab/ui/page/feed.h"

namespace brokerlab::lab {

class ViewerUpdates {
 public:
  void publish(const std::function<void(PageFeed&)>& change);
  void close();  // Ends every wait.

  // Returns all that is newer than `version` of `run`, as soon as there is any, or after a second.
  [[nodiscard]] Json await(const std::string& run, std::int64_t version);
  [[nodiscard]] bool has_viewers() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  PageFeed feed_;
  std::chrono::steady_clock::time_point asked_at_ = std::chrono::steady_clock::now();
  bool closed_ = false;
};

}  // namespace brokerlab::lab
