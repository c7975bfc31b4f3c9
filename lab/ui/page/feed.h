// What the viewers are sent. The lab posts here, and each viewer asks for what it has not seen, so
// forty of them cost the lab no more than one. assets/types.d.ts has the fields.
#pragma once
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "lab/command/json.h"

namespace brokerlab::lab {

class PageFeed {
 public:
  PageFeed() { restart(); }

  // Call it for another lab, for the same lab after a restart, and after going back in time.
  // Viewers then forget their events and samples.
  void restart();
  void post(Json scene, const std::vector<Json>& events, const std::vector<Json>& samples);
  void set(const std::string& part, Json value);  // Such as "lesson" or "report".

  [[nodiscard]] const std::string& run() const { return run_; }
  [[nodiscard]] std::int64_t version() const { return version_; }
  // These two are for a viewer that has seen `version` of `run`.
  [[nodiscard]] bool has_news(const std::string& run, std::int64_t version) const {
    return run != run_ || version_ > version;
  }
  [[nodiscard]] Json news(const std::string& run, std::int64_t version) const;

 private:
  using Item = std::pair<std::int64_t, Json>;  // With the version that it came in.

  std::string run_;
  std::int64_t version_ = 0;
  std::map<std::string, Item> parts_ = {{"scene", {}}, {"lesson", {}}, {"room", {}}};
  std::deque<Item> events_;
  std::deque<Item> samples_;
};

}  // namespace brokerlab::lab
