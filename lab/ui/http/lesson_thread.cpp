#include "lab/ui/http/lesson_thread.h"

#include <utility>

#include "lab/cluster/throwaway.h"
#include "lab/course/progress.h"
#include "lab/course/wrong_predictions.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {

LessonThread::LessonThread(ViewerUpdates& updates, Observer& observer, SharedRoom* room,
                           BackendMaker make_backend, Script script,
                           std::optional<std::string> timing)
    : updates_(updates),
      observer_(observer),
      room_(room),
      script_(std::move(script)),
      view_(script_, std::bind_front(&ViewerUpdates::post_lesson, &updates),
            [this] { return ending_.load(); }),
      thread_([this, make = std::move(make_backend), timing = std::move(timing)] {
        play(make, timing);
      }) {}

LessonThread::~LessonThread() {
  ending_ = true;
  reply(0, "");
  thread_.join();
  updates_.post_lesson({});
  if (room_ != nullptr) room_->update(&Room::end_lesson);
}

void LessonThread::View::show(const Cue& cue) {
  if (room != nullptr) {
    if (has_unread_answer && cue.form.kind != AnswerForm::Kind::kDiscussion) {
      held_question = cue;
      return;
    }
    has_unread_answer = has_unread_answer || cue.truth.asked_at != 0;
    room->update([&](Room& students) { students.follow(cue); });
  }
  LessonView::show(cue);
}

void LessonThread::play(const BackendMaker& make_backend,
                        const std::optional<std::string>& timing) {
  const std::shared_ptr<Backend> home = observer_.lab();
  Context context(home, view_);
  context.seed = 1;
  context.timing = timing;
  view_.room = room_;
  const std::string title = heading_of(script_).value_or(Heading{script_.name}).title;
  if (room_ != nullptr) room_->update([&](Room& room) { room.begin_lesson(title); });
  std::optional<ThrowawayLab> throwaway;
  try {
    throwaway.emplace(context, make_backend);
    observer_.turn_to(context.backend());
    play_lesson(context);
  } catch (const std::exception& error) {
    if (!ending_) view_.note(error.what());
  }

  // The lab keeps running for the class's questions until the teacher closes the lesson.
  view_.show_end();
  std::unique_lock lock(mutex_);
  replied_.wait(lock, [this] { return ending_.load(); });
  lock.unlock();
  observer_.turn_to(home);
}

void LessonThread::play_lesson(Context& context) {
  Backend& lab = *context.backend();
  const BackendTurn turn(lab);
  const ClusterMode mode = starting_mode(script_, {}, {});
  Player player(context, view_);
  Playback playback(player, view_, script_);
  const auto play_on = [&] {
    for (PromptReply reply; const std::optional<Prompt> prompt = playback.resume(reply);) {
      lab.unlock();  // The page's buttons work during a prompt.
      view_.has_unread_answer = false;
      if (const std::optional<Cue> question = std::exchange(view_.held_question, std::nullopt)) {
        (void)await_reply({.kind = Prompt::Kind::kGoAhead});
        view_.show(*question);
      }
      reply = await_reply(*prompt);
      // No vote may come after the lesson has gone on, since the cluster then shows the truth.
      if (room_ != nullptr) room_->update(&Room::close_poll);
      lab.lock();
    }
  };
  play_on();
  // In front of a room, a prediction is not the user's own.
  if (room_ == nullptr) note_predictions(view_, script_, mode, player.answers());
  if (playback.error()) std::rethrow_exception(playback.error());
  if (!ending_) note_progress(view_, script_.name, CourseStage::kDone);
  playback.add_ending(player.recap());
  play_on();
}

void LessonThread::reply(std::int64_t prompt, std::string answer) {
  const std::scoped_lock lock(mutex_);
  if (prompt == prompt_) reply_ = std::move(answer);
  replied_.notify_all();
}

PromptReply LessonThread::await_reply(const Prompt& prompt) {
  std::unique_lock lock(mutex_);
  reply_.reset();
  view_.show_prompt(prompt, ++prompt_);
  replied_.wait(lock, [this] { return reply_ || ending_; });
  return ending_ ? PromptReply{.quits = true} : view_.take_answer(*reply_);
}

}  // namespace brokerlab::lab
