// A lesson that is presented on the page. It plays on a thread of its own, in a throwaway lab.
#pragma once
#include <atomic>
#include <optional>

#include "lab/script/script.h"
#include "lab/script/view.h"
#include "lab/ui/http/observer.h"

namespace brokerlab::lab {

class LessonThread : public ScriptView {
 public:
  // The observer looks at the lesson's lab until this is destroyed.
  LessonThread(Feed& feed, Observer& observer, Script script, std::optional<std::string> timing);
  ~LessonThread() override;

  // The teacher's answer to prompt number `prompt`: a prediction, "retry", or "" to go on. One to
  // an earlier prompt is ignored, so that a double click skips no step.
  void reply(std::int64_t prompt, std::string answer);

  void show(const Cue& cue) override;
  [[nodiscard]] bool sets_the_pace() const override { return true; }
  void await_go_ahead() override { (void)await_reply("go"); }
  [[nodiscard]] bool predicts() const override { return true; }
  [[nodiscard]] std::string await_prediction() override { return await_reply("prediction"); }
  [[nodiscard]] Choice await_choice(const std::string& failure) override;

  void note(std::string_view message) override;
  void progress(std::string_view message) override;
  [[nodiscard]] std::string styled(Style /*style*/, std::string_view text) const override {
    return std::string(text);
  }
  [[nodiscard]] bool interrupted() const override { return ending_; }

 private:
  void play(const std::optional<std::string>& timing);
  std::string await_reply(std::string_view kind);
  void post(std::string_view waiting_for);

  Feed& feed_;
  Observer& observer_;
  Script script_;
  std::vector<Json> cues_;  // Of the present section. These two belong to the lesson's thread.
  std::string activity_;

  std::mutex mutex_;
  std::condition_variable replied_;
  std::atomic<std::int64_t> prompt_ = 0;
  std::optional<std::string> reply_;
  std::atomic<bool> ending_ = false;
  std::jthread thread_;
};

}  // namespace brokerlab::lab
