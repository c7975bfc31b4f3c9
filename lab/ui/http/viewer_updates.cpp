#include "lab/ui/http/viewer_updates.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kFeedWaitMax{1};
constexpr std::chrono::seconds kViewerSilenceMax{30};

}  // namespace

void ViewerUpdates::publish(const std::function<void(PageFeed&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(feed_);
  changed_.notify_all();
}

void ViewerUpdates::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

bool ViewerUpdates::has_viewers() const {
  const std::scoped_lock lock(mutex_);
  return std::chrono::steady_clock::now() - asked_at_ < kViewerSilenceMax;
}

Json ViewerUpdates::await(const std::string& run, std::int64_t version) {
  std::unique_lock lock(mutex_);
  asked_at_ = std::chrono::steady_clock::now();
  changed_.wait_for(lock, kFeedWaitMax, [&] { return closed_ || feed_.has_news(run, version); });
  return feed_.news(run, version);
}

}  // namespace brokerlab::lab
