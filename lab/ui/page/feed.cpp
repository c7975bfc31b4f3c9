#include "lab/ui/page/feed.h"

#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

// The most events, and the most samples, that are kept.
constexpr std::size_t kKeptItemsMax = 1500;

}  // namespace

void PageFeed::restart() {
  run_ = unguessable_text();
  set("scene", {});
  events_.clear();
  samples_.clear();
}

void PageFeed::post(Json scene, const std::vector<Json>& events, const std::vector<Json>& samples) {
  parts_["scene"] = {++version_, std::move(scene)};
  for (const auto& [ring, items] : {std::pair{&events_, &events}, {&samples_, &samples}}) {
    for (const Json& item : *items) {
      ring->emplace_back(version_, item);
      if (ring->size() > kKeptItemsMax) ring->pop_front();
    }
  }
}

void PageFeed::set(const std::string& part, Json value) {
  // The same command may be run twice with the same result, and that is news too.
  if (part == "report" || !parts_.contains(part) || parts_[part].second.text() != value.text())
    parts_[part] = {++version_, std::move(value)};
}

Json PageFeed::news(const std::string& run, std::int64_t version) const {
  const auto is_unseen = [&](const Item& item) { return run != run_ || item.first > version; };
  const auto unseen = [&](const std::deque<Item>& ring) {
    std::vector<Json> items;
    for (const Item& item : ring) {
      if (is_unseen(item)) items.push_back(item.second);
    }
    return Json::array(items);
  };
  Json::Fields fields = {{"run", run_}, {"version", version_}};
  for (const auto& [name, item] : parts_) {
    if (is_unseen(item) || name == "scene" || name == "lesson" || name == "room")
      fields.emplace_back(name, item.second);
  }
  fields.emplace_back("events", unseen(events_));
  fields.emplace_back("samples", unseen(samples_));
  return Json::object(fields);
}

}  // namespace brokerlab::lab
