#include "lab/ui/http/lesson_thread.h"

#include "lab/cluster/throwaway.h"
#include "lab/cluster/timeline.h"
#include "lab/script/playback.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kStageCuesMax = 200;

// In the order of Cue::Kind.
constexpr const char* kCueNames[] = {"title",   "section", "say",     "question", "answer",
                                     "right",   "wrong",   "command", "wait",     "result",
                                     "refusal", "section", "advice",  "kafka"};

}  // namespace

LessonThread::LessonThread(Feed& feed, Observer& observer, Script script,
                           std::optional<std::string> timing)
    : feed_(feed),
      observer_(observer),
      script_(std::move(script)),
      thread_([this, timing = std::move(timing)] { play(timing); }) {}

LessonThread::~LessonThread() {
  ending_ = true;
  reply(prompt_, "");
  thread_.join();
  feed_.post_lesson({});
}

void LessonThread::play(const std::optional<std::string>& timing) {
  const std::string home = observer_.folder();
  Context context(home, *this);
  context.seed = 1;
  context.timing = timing;
  std::optional<ThrowawayLab> throwaway;
  try {
    throwaway.emplace(context);
    observer_.turn_to(context.folder);
    Player player(context, *this);
    const std::exception_ptr error = perform(player, *this, script_, 0).error;
    if (error) std::rethrow_exception(error);
    player.finish();
  } catch (const std::exception& error) {
    if (!ending_) note(error.what());
  }
  // The lab stays for questions, and runs, until the teacher closes the lesson.
  post("close");
  std::unique_lock lock(mutex_);
  replied_.wait(lock, [this] { return ending_.load(); });
  lock.unlock();
  observer_.turn_to(home);
}

void LessonThread::reply(std::int64_t prompt, std::string answer) {
  const std::scoped_lock lock(mutex_);
  if (prompt == prompt_) reply_ = std::move(answer);
  replied_.notify_all();
}

std::string LessonThread::await_reply(std::string_view kind) {
  std::unique_lock lock(mutex_);
  ++prompt_;
  reply_.reset();
  activity_.clear();
  post(kind);
  replied_.wait(lock, [this] { return reply_ || ending_; });
  if (ending_) throw Interrupted();
  post("");
  return *reply_;
}

ScriptView::Choice LessonThread::await_choice(const std::string& failure) {
  note("FAILED: " + without_history(failure));
  return await_reply("choice") == "retry" ? Choice::kRetry : Choice::kGoOn;
}

void LessonThread::show(const Cue& cue) {
  if (cue.kind == Cue::Kind::kTitle || cue.text.empty()) return;
  if (cue.kind == Cue::Kind::kSection || cue.kind == Cue::Kind::kRecapHeading) cues_.clear();
  if (cues_.size() == kStageCuesMax) cues_.erase(cues_.begin());
  cues_.push_back(Json::object(
      {{"kind", kCueNames[raw(cue.kind)]}, {"text", cue.text}, {"detail", cue.detail}}));
  post("");
}

void LessonThread::note(std::string_view message) {
  show({.kind = Cue::Kind::kResult, .text = std::string(message)});
}

void LessonThread::progress(std::string_view message) {
  if (std::exchange(activity_, message) != message) post("");
}

void LessonThread::post(std::string_view waiting_for) {
  feed_.post_lesson(Json::object({{"title", heading_of(script_).value_or(Heading{}).title},
                                  {"cues", cues_},
                                  {"activity", activity_},
                                  {"prompt", prompt_.load()},
                                  {"waiting_for", waiting_for}}));
}

}  // namespace brokerlab::lab
