// A lesson that is presented on the page. It plays in a throwaway lab, and on a thread of its own,
// since a command on real processes can take seconds.
#pragma once
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "lab/script/playback.h"
#include "lab/ui/http/observer.h"
#include "lab/ui/http/shared_room.h"
#include "lab/ui/page/lesson_view.h"

namespace brokerlab::lab {

class LessonThread {
 public:
  // The observer looks at the lesson's lab until this is destroyed. `room` may be null.
  LessonThread(ViewerUpdates& updates, Observer& observer, SharedRoom* room,
               BackendMaker make_backend, Script script, std::optional<std::string> timing);
  ~LessonThread();

  // The teacher's answer to the prompt of that number. One to an earlier prompt is ignored.
  void reply(std::int64_t prompt, std::string answer);

 private:
  // It shows each cue to the room too. A question that follows an answer is held back for one
  // prompt, so that the room can look at the marked tally first.
  struct View : LessonView {
    using LessonView::LessonView;
    void show(const Cue& cue) override;
    SharedRoom* room = nullptr;
    bool has_unread_answer = false;
    std::optional<Cue> held_question;
  };

  void play(const BackendMaker& make_backend, const std::optional<std::string>& timing);
  void play_lesson(Context& context);
  [[nodiscard]] PromptReply await_reply(const Prompt& prompt);

  ViewerUpdates& updates_;
  Observer& observer_;
  SharedRoom* room_;
  Script script_;
  std::atomic<bool> ending_ = false;
  View view_;  // It belongs to the lesson's thread.

  std::mutex mutex_;
  std::condition_variable replied_;
  std::int64_t prompt_ = 0;
  std::optional<std::string> reply_;
  std::jthread thread_;
};

}  // namespace brokerlab::lab
