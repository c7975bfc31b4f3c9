#include "lab/ui/http/viewer_updates.h"

#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

// The most events, and the most samples, that are kept.
constexpr std::size_t kKeptItemsMax = 1500;
constexpr std::chrono::seconds kFeedWaitMax{1};
constexpr std::chrono::seconds kViewerSilenceMax{30};

}  // namespace

void ViewerUpdates::restart() {
  const std::scoped_lock lock(mutex_);
  run_ = unguessable_text();
  scene_ = {};
  events_.clear();
  samples_.clear();
}

void ViewerUpdates::post(Json scene, const std::vector<Json>& events,
                         const std::vector<Json>& samples) {
  const std::scoped_lock lock(mutex_);
  ++version_;
  scene_ = std::move(scene);
  for (const auto& [ring, items] : {std::pair{&events_, &events}, {&samples_, &samples}}) {
    for (const Json& item : *items) {
      ring->emplace_back(version_, item);
      if (ring->size() > kKeptItemsMax) ring->pop_front();
    }
  }
  changed_.notify_all();
}

void ViewerUpdates::post_lesson(Json lesson) {
  const std::scoped_lock lock(mutex_);
  ++version_;
  lesson_ = std::move(lesson);
  changed_.notify_all();
}

void ViewerUpdates::post_room(Json room) {
  const std::scoped_lock lock(mutex_);
  ++version_;
  room_ = std::move(room);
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
  changed_.wait_for(lock, kFeedWaitMax,
                    [&] { return closed_ || run != run_ || version_ > version; });
  const auto unseen = [&](const Ring& ring) {
    std::vector<Json> items;
    for (const auto& [since, item] : ring) {
      if (run != run_ || since > version) items.push_back(item);
    }
    return Json::array(items);
  };
  return Json::object({{"run", run_},
                       {"version", version_},
                       {"scene", scene_},
                       {"lesson", lesson_},
                       {"room", room_},
                       {"events", unseen(events_)},
                       {"samples", unseen(samples_)}});
}

}  // namespace brokerlab::lab
