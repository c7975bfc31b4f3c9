#include "lab/app/portable/repeatable_lab.h"

#include <algorithm>
#include <utility>

#include "lab/backends/sim/play/simulation.h"
#include "lab/course/attempt.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kIdleTaskInterval{250};
constexpr Milliseconds kUncheckedWaitMax{1000};  // Then a wait asks whether it is interrupted.
constexpr int kMovesUnderWayMax = 8;

// Gives a variable a value for a scope.
template <class Value>
class ValueForScope {
 public:
  ValueForScope(Value& variable, Value value)
      : variable_(variable), before_(std::exchange(variable, value)) {}
  ValueForScope(const ValueForScope&) = delete;
  ValueForScope& operator=(const ValueForScope&) = delete;
  ~ValueForScope() { variable_ = before_; }

 private:
  Value& variable_;
  Value before_;
};

}  // namespace

class RepeatableLab::Simulation : public sim::Simulation {
 public:
  Simulation(RepeatableLab& lab, std::uint64_t seed, std::string folder)
      : sim::Simulation(seed, std::move(folder)), lab_(lab) {}
  [[nodiscard]] bool is_watched() const override { return true; }
  bool run_until(Context* waiter, const std::function<bool()>& condition, Duration limit) override {
    return lab_.pass_time(waiter, condition, limit);
  }

 private:
  RepeatableLab& lab_;
};

RepeatableLab::RepeatableLab(const Plan& plan, const std::vector<Move>& moves, LabListener listener)
    : moves_(moves),
      listener_(std::move(listener)),
      folder_(console_),
      simulation_(std::make_shared<Simulation>(*this, plan.seed, folder_.path())),
      context_(simulation_, console_),
      activity_(simulation_, Activity::Place::kSimulator, plan,
                {listener_.post_lesson, [this] { return now() >= deadline_; },
                 [this] { return listener_.gives_up() || (depth_ == 0 && now() >= deadline_); },
                 listener_.has_room}) {}

RepeatableLab::~RepeatableLab() = default;

void RepeatableLab::begin() {
  {
    const ValueForScope<Duration> limited(deadline_, kLinkSpanMax);
    activity_.begin();
  }
  is_unseen_ = false;
  earliest_ = {now(), 0};
  listener_.post("challenge", activity_.challenge());
}

// Background tasks get their turns at moments that do not depend on how the time is cut up.
void RepeatableLab::idle_until(Duration moment) {
  while (now() < moment && !listener_.gives_up()) {
    simulation_->world.scheduler.run_for(std::clamp(tasks_due_, now(), moment) - now());
    if (now() < tasks_due_) continue;
    const ValueForScope unseen(is_unseen_, true);
    context_.tasks().hurry();
    tasks_due_ = now() + kIdleTaskInterval;
  }
}

Duration RepeatableLab::glance(bool has_move_ended) {
  const ValueForScope glancing(is_glancing_, true);
  return listener_.glance(has_move_ended);
}

// NOLINTNEXTLINE(misc-no-recursion): kMovesUnderWayMax bounds it.
void RepeatableLab::make_move(bool is_new) {
  const Move move = moves_[moves_begun_++];
  const bool is_last = moves_begun_ == moves_.size();
  LastMove made;
  {
    const ValueForScope limited(deadline_, depth_ == 0 ? now() + kSimulatedCommandMax : deadline_);
    const ValueForScope deeper(depth_, depth_ + 1);
    if (move.kind == Move::Kind::kReply) {
      activity_.reply(move.text, is_new);
    } else {
      const PageCommand command = parse_page_command(move.text);
      // A step is a jump in time, and a check is a question.
      made.was_seen = !command.is("step") && !command.is("course");
      const ValueForScope unseen(is_unseen_, !made.was_seen);
      made.report = run_command_move(command);
    }
  }
  made.ended = now();
  if (is_last) last_move_ = made;
  (void)glance(true);
}

Report RepeatableLab::run_command_move(const PageCommand& command) {
  const RunPoint before{now(), moves_begun_ - 1};
  listener_.post("report", Report::running(command.line));
  Report report = activity_.run(command);
  listener_.post("report", report.json());
  if (command.is("course check")) listener_.post("verdict", report.verdict);
  const std::optional<Attempt> attempt = read_attempt(context_);
  if (!attempt) return report;
  listener_.post("challenge", activity_.challenge());
  const bool is_answer = command.is("course answer");
  // To close the attempt, as `down` does, also lifts a mystery's secret.
  const bool has_ended_mystery =
      !attempt->open && !attempt->unanswered().empty() && !end_for_others_;
  if ((is_answer && report.done) || has_ended_mystery) earliest_ = {now(), moves_begun_};
  if (!end_for_others_ && (is_answer || !attempt->open)) end_for_others_ = before;
  return report;
}

std::optional<Duration> RepeatableLab::moment_of_move_in_wait() const {
  if (is_unseen_ || depth_ >= kMovesUnderWayMax || moves_begun_ == moves_.size() ||
      moves_[moves_begun_].kind != Move::Kind::kCommandInWait) {
    return std::nullopt;
  }
  return moves_[moves_begun_].moment;
}

// The scheduler does the same however its time is cut up, so the glances change nothing.
// NOLINTNEXTLINE(misc-no-recursion): kMovesUnderWayMax bounds it.
bool RepeatableLab::pass_time(Context* waiter, const std::function<bool()>& condition,
                              Duration limit) {
  if (is_glancing_) throw std::logic_error("looking at a simulated lab must take no time");
  const Duration end = now() + std::max(limit, Duration::zero());
  while (true) {
    Duration stop = std::min<Duration>(end, now() + kUncheckedWaitMax);
    if (deadline_ > now()) stop = std::min(stop, deadline_);
    if (!is_unseen_) stop = std::min(stop, glance(false));
    if (const std::optional<Duration> due = moment_of_move_in_wait()) {
      if (*due <= now()) {
        make_move(false);
        continue;
      }
      stop = std::min(stop, *due);
    }
    if (simulation_->world.scheduler.run_until(condition, std::max(stop - now(), Duration::zero())))
      return true;
    if (now() >= end) return false;
    if (waiter != nullptr) waiter->throw_if_interrupted();
  }
}

}  // namespace brokerlab::lab
