// An activity, and how its time reaches the page. RealRun has real processes, and RewindableRun, in
// lab/app/portable, has the simulator.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lab/ui/page/activity.h"
#include "lab/ui/page/page_host.h"

namespace brokerlab::lab {

class PageRun {
 public:
  PageRun(PageHost& host, Plan plan) : host_(host), plan_(std::move(plan)) {}
  virtual ~PageRun() = default;

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] virtual bool is_simulated() const { return false; }

  // Only the run that is shown publishes anything, and gets ticks.
  virtual void show() = 0;
  virtual void hide() = 0;
  virtual void close() {}  // What is under way must stop.
  virtual void tick() = 0;

  // With `at_shown_moment`, a simulated run acts at the moment that the page shows. Otherwise it
  // first shows the rest of what it has computed.
  [[nodiscard]] virtual Report run(const PageCommand& command, bool at_shown_moment) = 0;
  // A reply to an earlier prompt is ignored. Throws BadUsage if a prediction is not understood.
  void reply(std::int64_t prompt, const std::string& answer);
  virtual void skip() = 0;  // Does not wait for the end of what is running.
  // `action` must change nothing, and send no request. Throws Refused during a set-up.
  virtual void look(const std::function<void(Context&)>& action) = 0;
  // The lesson's cues so far, each with its time.
  [[nodiscard]] const std::vector<Json>& story() const { return story_; }

  // These throw Refused unless it is simulated. `go_to` keeps that many moves, if it is told.
  virtual void go_to(Duration moment, std::optional<std::size_t> moves);
  virtual void play();
  [[nodiscard]] virtual Scenario scenario() const;

 protected:
  virtual void take_reply(const std::string& answer) = 0;
  void follow(const LessonNews& news, Backend& lab);
  void forget_story() { story_.clear(); }
  void tell_room(const Cue& cue);

  PageHost& host_;
  const Plan plan_;

 private:
  std::int64_t prompt_ = 0;
  AnswerForm form_;
  std::vector<Json> story_;
};

}  // namespace brokerlab::lab
