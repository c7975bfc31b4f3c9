// One lab, and what the page does in it: free play, a lesson or a challenge. It is the same on
// every back end.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "lab/actions/run_command.h"
#include "lab/ui/page/lesson_play.h"
#include "lab/ui/page/page_command.h"
#include "lab/ui/page/scenario.h"

namespace brokerlab::lab {

struct Report {
  std::string line;
  bool done = false;
  std::string text;  // What the command printed, or why it failed.
  Json verdict;      // Only from `course check`.

  [[nodiscard]] Json json() const;
  [[nodiscard]] static Json running(const std::string& line);
};

class Activity {
 public:
  enum class Place { kOwnLab, kThrowawayLab, kSimulator };

  // `plan` must outlast it.
  Activity(std::shared_ptr<Backend> lab, Place place, const Plan& plan, LessonListener listener);

  // Sets up the challenge, or plays the lesson up to its first prompt.
  void begin();
  void reply(const std::string& answer, bool counts);
  [[nodiscard]] LessonPlay* lesson() { return lesson_ ? &*lesson_ : nullptr; }

  // These three open the lab again, so with real processes any thread may call them at any time.
  [[nodiscard]] Report run(const PageCommand& command) const;
  void look(const std::function<void(Context&)>& action) const;
  [[nodiscard]] Json challenge() const;  // It is null if the lab has none.

  // True for a line that only tells something, and leaves even a simulated run as it is.
  [[nodiscard]] static bool only_tells(const PageCommand& command);

 private:
  void prepare(Context& context) const;
  [[nodiscard]] CommandGuard::Check script_check() const;
  [[nodiscard]] Output carry_out(Context& context, const PageCommand& command) const;

  std::shared_ptr<Backend> lab_;
  Place place_;
  const Plan& plan_;
  LessonListener listener_;
  std::optional<LessonPlay> lesson_;
};

}  // namespace brokerlab::lab
