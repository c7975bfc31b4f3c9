// A run on real processes, where a command takes real time. A lesson and a set-up play inside
// `tick`, and a command inside its request. Both give up the host's lock meanwhile.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "lab/cluster/throwaway.h"
#include "lab/command/capturing_console.h"
#include "lab/ui/page/page_run.h"

namespace brokerlab::lab {

class RealRun : public PageRun {
 public:
  // Free play is in the lab `home`. Anything else gets a throwaway lab from `make_lab`.
  RealRun(PageHost& host, Plan plan, const std::shared_ptr<Backend>& home,
          const BackendMaker& make_lab);

  void show() override;
  void hide() override { is_shown_ = false; }
  void close() override { is_closed_ = true; }
  void tick() override;
  [[nodiscard]] Report run(const PageCommand& command, bool at_shown_moment) override;
  void skip() override { is_skipped_ = is_playing_; }
  void look(const std::function<void(Context&)>& action) override;

 private:
  void take_reply(const std::string& answer) override;
  [[nodiscard]] LessonListener listener();
  void publish(const std::string& part, const Json& value);
  void publish_challenge();
  void require_set_up() const;

  CapturingConsole console_;
  Context context_;
  std::optional<ThrowawayLab> throwaway_;
  std::optional<Activity> activity_;

  std::function<void()> job_;  // For the next tick.
  bool is_shown_ = false;
  bool is_closed_ = false;
  bool is_playing_ = false;
  bool is_skipped_ = false;
  // This process sees all that a set-up hides, so nothing may look at the lab before that is over.
  bool is_set_up_;
  Duration challenge_read_at_{};
};

}  // namespace brokerlab::lab
