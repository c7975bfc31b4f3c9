#include "lab/ui/http/lesson_thread.h"

#include "lab/cluster/throwaway.h"

namespace brokerlab::lab {

LessonThread::LessonThread(ViewerUpdates& updates, Observer& observer, BackendMaker make_backend,
                           Script script, std::optional<std::string> timing)
    : updates_(updates),
      observer_(observer),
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
}

void LessonThread::play(const BackendMaker& make_backend,
                        const std::optional<std::string>& timing) {
  const std::shared_ptr<Backend> home = observer_.lab();
  Context context(home, view_);
  context.seed = 1;
  context.timing = timing;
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
  Player player(context, view_);
  Playback playback(player, view_, script_);
  const auto play_on = [&] {
    for (PromptReply reply; const std::optional<Prompt> prompt = playback.resume(reply);) {
      lab.unlock();  // The page's buttons work during a prompt.
      reply = await_reply(*prompt);
      lab.lock();
    }
  };
  play_on();
  if (playback.error()) std::rethrow_exception(playback.error());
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
