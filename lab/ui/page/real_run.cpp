#include "lab/ui/page/real_run.h"

#include <utility>

namespace brokerlab::lab {
namespace {

// A challenge may also be begun, or changed, from a terminal.
constexpr Milliseconds kChallengeReadInterval{500};

}  // namespace

RealRun::RealRun(PageHost& host, Plan plan, const std::shared_ptr<Backend>& home,
                 const BackendMaker& make_lab)
    : PageRun(host, std::move(plan)),
      context_(home->open_again(), console_),
      is_set_up_(!is_challenge(plan_.script)) {
  const bool is_at_home = plan_.kind == Plan::Kind::kFreePlay;
  if (!is_at_home) throwaway_.emplace(context_, make_lab);
  activity_.emplace(context_.backend(),
                    is_at_home ? Activity::Place::kOwnLab : Activity::Place::kThrowawayLab, plan_,
                    listener());
  job_ = [this] {
    activity_->begin();
    const HostLocked locked(host_);
    if (!std::exchange(is_set_up_, true) && is_shown_) show();
  };
}

// The activity calls these while the lock is given up.
LessonListener RealRun::listener() {
  const auto read = [this](const bool& flag) {
    return [this, &flag] {
      const HostLocked locked(host_);
      return flag;
    };
  };
  const auto post = [this](const LessonNews& news) {
    const HostLocked locked(host_);
    follow(news, *context_.backend());
    if (is_shown_ && news.cue) tell_room(*news.cue);
    publish("lesson", news.state);
  };
  return {post, read(is_skipped_), read(is_closed_), host_.has_room()};
}

void RealRun::publish(const std::string& part, const Json& value) {
  if (is_shown_) host_.publish_part(part, value);
}

void RealRun::show() {
  is_shown_ = true;
  host_.watch(is_set_up_ ? context_.backend() : nullptr);
  publish_challenge();
}

void RealRun::publish_challenge() {
  challenge_read_at_ = host_.real_time();
  if (is_set_up_) publish("challenge", activity_->challenge());
}

void RealRun::tick() {
  if (host_.real_time() - challenge_read_at_ >= kChallengeReadInterval) publish_challenge();
  const std::function<void()> job = std::exchange(job_, nullptr);
  if (!job) return;
  is_playing_ = true;
  try {
    const HostUnlocked unlocked(host_);
    job();
  } catch (const std::exception& error) {
    publish("report", Report{.text = error.what()}.json());
  }
  is_playing_ = is_skipped_ = false;
}

void RealRun::take_reply(const std::string& answer) {
  job_ = [this, answer] {
    if (!activity_->lesson()->show_held_question()) activity_->reply(answer, true);
  };
}

void RealRun::require_set_up() const {
  if (!is_set_up_) throw Refused("The challenge is not set up yet.");
}

Report RealRun::run(const PageCommand& command, bool /*at_shown_moment*/) {
  require_set_up();
  publish("report", Report::running(command.line));
  Report report;
  {
    const HostUnlocked unlocked(host_);
    report = activity_->run(command);
  }
  publish_challenge();
  if (command.is("course check")) publish("verdict", report.verdict);
  publish("report", report.json());
  return report;
}

void RealRun::look(const std::function<void(Context&)>& action) {
  require_set_up();
  const HostUnlocked unlocked(host_);
  activity_->look(action);
}

}  // namespace brokerlab::lab
