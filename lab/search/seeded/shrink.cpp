#include "lab/search/seeded/shrink.h"

#include <algorithm>

namespace brokerlab::sim {
namespace {

constexpr int kShrinkTriesMax = 800;

class Shrinker {
 public:
  Shrinker(Lines story, const std::function<bool(const Lines&)>& still_shows)
      : story_(std::move(story)), still_shows_(still_shows) {}

  Lines finish() {
    for (Lines before; before != story_;) {
      before = story_;
      for (std::size_t count = story_.size() / 2; count > 0; count /= 2) drop_lines(count);
      drop_options();
    }
    return story_;
  }

 private:
  bool take_if_it_shows(Lines shorter) {
    if (tries_++ >= kShrinkTriesMax || !still_shows_(shorter)) return false;
    story_ = std::move(shorter);
    return true;
  }

  // It works from the end, so that the earlier lines keep their effect.
  void drop_lines(std::size_t count) {
    for (std::size_t end = story_.size(); end > count; end -= std::min(end, count)) {
      Lines shorter = story_;
      shorter.erase(shorter.begin() + std::ptrdiff_t(end - count),
                    shorter.begin() + std::ptrdiff_t(end));
      take_if_it_shows(std::move(shorter));
    }
  }

  void drop_options() {
    for (std::size_t line = 0; line < story_.size(); ++line) {
      for (const std::string_view option : {" --set ", " --config ", " --group "}) {
        for (std::size_t at = 0; (at = story_[line].find(option, at)) != std::string::npos;) {
          Lines shorter = story_;
          shorter[line].erase(at, shorter[line].find(' ', at + option.size()) - at);
          if (!take_if_it_shows(std::move(shorter))) ++at;
        }
      }
    }
  }

  Lines story_;
  const std::function<bool(const Lines&)>& still_shows_;
  int tries_ = 0;
};

}  // namespace

Lines shrink(Lines story, const std::function<bool(const Lines&)>& still_shows) {
  return Shrinker(std::move(story), still_shows).finish();
}

}  // namespace brokerlab::sim
