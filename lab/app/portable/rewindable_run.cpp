#include "lab/app/portable/rewindable_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "lab/app/portable/film.h"
#include "lab/app/portable/repeatable_lab.h"
#include "lab/course/attempt.h"
#include "lab/explain/audit/quiet_audits.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kTickSpanMax{250};     // The run stands still while nobody gives it ticks.
constexpr Milliseconds kShortMoveMax{500};    // The end of such a move is shown at once.
constexpr Milliseconds kFrozenIdleMax{1000};  // By then the messages on their way have arrived.
constexpr std::chrono::seconds kOpeningMax{30};  // In real time.
// After this many frames, a long wait is shown faster and faster.
constexpr int kFramesAtRealPace = 200;
constexpr std::size_t kKeptSamplesMax = 15'000;

class RewindableRun : public PageRun {
 public:
  RewindableRun(PageHost& host, Scenario scenario)
      : PageRun(host, std::move(scenario.plan)), moves_(std::move(scenario.moves)) {
    gives_up_at_ = host.real_time() + kOpeningMax;
    try {
      replay({scenario.end, moves_.size()});
    } catch (const Interrupted&) {
      gives_up_at_ = Duration::min();
    }
    if (gives_up())
      throw Refused(
          fmt::format("This takes over {} s to play, so it was given up.", kOpeningMax.count()));
    gives_up_at_.reset();
    // A link must not end a challenge for whoever opens it.
    if (lab_->end_for_others()) throw BadUsage("A link cannot hold the end of a challenge.");
    if (!moves_.empty()) pause_ = Pause::kAfterGoingBack;
  }

  [[nodiscard]] bool is_simulated() const override { return true; }

  void show() override {
    host_.watch(nullptr);
    if (film_.empty()) begin_filming();
    show_frame();
    publish_moves();
  }

  void hide() override { film_.start_afresh(); }

  void tick() override {
    const Duration real = host_.real_time();
    const Duration span = std::min<Duration>(real - std::exchange(ticked_at_, real), kTickSpanMax);
    if (pause_ != Pause::kNone) return;
    try {
      film_.empty() ? live_for(span) : play_film_for(span);
    } catch (const std::exception& error) {
      pause(Pause::kByFreeze);
      host_.publish_part("report", Report{.text = error.what()}.json());
    }
  }

  Report run(const PageCommand& command, bool at_shown_moment) override {
    if (Activity::only_tells(command)) return tell(command);
    const bool is_in_wait =
        at_shown_moment && !film_.empty() && film_.last().moment - shown_.moment > kShortMoveMax;
    if (std::optional<Report> report = steer_film(command, is_in_wait)) {
      host_.publish_part("report", report->json());
      return *report;
    }
    const Invocation& invocation = command.invocation;
    const bool only_looks = invocation.command->only_looks(invocation.arguments);
    if (command.is("step") || (pause_ == Pause::kAfterGoingBack && !only_looks))
      pause_ = Pause::kNone;
    if (is_in_wait && may_run_in_wait(*invocation.command)) {
      add_move_in_wait(command.line);
    } else {
      add_move(Move::Kind::kCommand, command.line);
    }
    return lab_->last_move().report;
  }

  void skip() override {
    while (!film_.empty()) show_frame();
  }

  void look(const std::function<void(Context&)>& action) override {
    const QuietAudits quiet;
    lab_->activity().look(action);
  }

  void go_to(Duration moment, std::optional<std::size_t> moves) override {
    RunPoint point{std::min(moment, last_moment_)};
    if (moves && *moves >= moves_.size()) throw BadUsage("The run has fewer commands than that.");
    if (moves) {
      point = {moves_[*moves].moment, *moves};
    } else {
      point.moves =
          std::ranges::upper_bound(moves_, point.moment, {}, &Move::moment) - moves_.begin();
    }
    const RunPoint earliest = lab_->earliest();
    host_.update_room(&Room::close_poll);
    replay({std::max(point.moment, earliest.moment), std::max(point.moves, earliest.moves)});
    pause_ = Pause::kAfterGoingBack;
    show_frame();
  }

  void play() override { pause(Pause::kNone); }

  [[nodiscard]] Scenario scenario() const override {
    RunPoint end = shown_;
    if (const auto limit = lab_->end_for_others(); limit && limit->moves < end.moves) end = *limit;
    return {plan_, {moves_.begin(), moves_.begin() + std::ptrdiff_t(end.moves)}, end.moment};
  }

 private:
  // After going back, any action lets time pass again. After `freeze` only `thaw` does.
  enum class Pause { kNone, kAfterGoingBack, kByFreeze };

  [[nodiscard]] bool gives_up() const { return gives_up_at_ && host_.real_time() > *gives_up_at_; }
  [[nodiscard]] bool has_moves_ahead() const { return lab_->moves_begun() < moves_.size(); }

  // Afterwards the film begins at `point`.
  void replay(RunPoint point) {
    const std::optional<Attempt> before = lab_ ? read_attempt(lab_->context()) : std::nullopt;
    film_.forget_parts();
    film_.start_afresh();
    forget_story();
    std::erase_if(samples_, [&](const auto& sample) { return sample.first > point.moment; });
    films_from_ = point;
    challenge_due_ = frozen_idle_end_ = {};
    lab_.emplace(plan_, moves_, listener());
    for (const char* part : {"report", "verdict"}) film_.set(part, {});
    lab_->begin();
    if (before) keep_help(*before);
    while (lab_->moves_begun() < point.moves && !gives_up()) make_next_move(false);
    if (!films_from_) return;
    lab_->idle_until(point.moment);
    begin_filming();
  }

  // Going back does not make the student forget a hint or the solution.
  void keep_help(const Attempt& before) {
    Attempt attempt = present_attempt(lab_->context());
    attempt.hints_seen = before.hints_seen;
    attempt.saw_solution = before.saw_solution;
    write_attempt(lab_->context().folder, attempt);
    film_.set("challenge", lab_->activity().challenge());
  }

  LabListener listener() {
    return {.glance = [this](bool has_move_ended) { return glance(has_move_ended); },
            .post = [this](const std::string& part, const Json& value) { film_.set(part, value); },
            .post_lesson =
                [this](const LessonNews& news) {
                  follow(news, *lab_->context().backend());
                  film_.set("lesson", news.state);
                  if (news.cue && !films_from_) film_.add_cue(*news.cue);
                },
            .gives_up = [this] { return gives_up(); },
            .has_room = host_.has_room()};
  }

  void make_next_move(bool is_new) {
    lab_->idle_until(moves_[lab_->moves_begun()].moment);
    move_began_ = frame_due_ = lab_->now();
    lab_->make_move(is_new);
    frozen_idle_end_ = lab_->now() + kFrozenIdleMax;
  }

  Duration glance(bool has_move_ended) {
    if (films_from_) {
      if (lab_->now() < films_from_->moment) return films_from_->moment;
      if (lab_->moves_begun() < films_from_->moves) return Duration::max();
      begin_filming();
    } else if (has_move_ended || lab_->now() >= frame_due_) {
      take_frame(has_move_ended);
    }
    return frame_due_;
  }

  void begin_filming() {
    films_from_.reset();
    move_began_ = lab_->now();
    film_.start_afresh();
    const LessonPlay* const lesson = lab_->activity().lesson();
    if (lesson != nullptr && lesson->open_question()) film_.add_cue(*lesson->open_question());
    take_frame(true);
  }

  void take_frame(bool must_audit) {
    film_.take_frame(lab_->context(), lab_->moves_begun(), must_audit,
                     [this] { return host_.real_time(); });
    frame_due_ = lab_->now() + std::max<Duration>(kFrameInterval,
                                                  (lab_->now() - move_began_) / kFramesAtRealPace);
  }

  void live_for(Duration span) {
    Context& context = lab_->context();
    Duration until = lab_->now() + span;
    if (has_moves_ahead()) {
      const Duration moment = moves_[lab_->moves_begun()].moment;
      if (moment <= until) {
        make_next_move(false);
        return show_frame();
      }
    } else if (!context.has_lab()) {
      return;
    } else if (context.clock().frozen()) {
      until = std::min(until, frozen_idle_end_);
    }
    lab_->idle_until(until);
    film_time_ += span;
    if (film_time_ < kFrameInterval) return;
    film_time_ = {};
    // A `check always` may break with no move.
    if (is_challenge(plan_.script) && lab_->now() >= challenge_due_) {
      film_.set("challenge", lab_->activity().challenge());
      challenge_due_ = lab_->now() + kFrozenIdleMax;
    }
    take_frame(false);
    show_frame();
  }

  void play_film_for(Duration span) {
    for (film_time_ += span; !film_.empty() && film_time_ >= film_.first().delay; show_frame())
      film_time_ -= film_.first().delay;
  }

  void take_reply(const std::string& answer) override {
    pause_ = Pause::kNone;
    skip();
    if (!lab_->activity().lesson()->show_held_question())
      return add_move(Move::Kind::kReply, answer);
    take_frame(false);
    show_frame();
  }

  void add_move(Move::Kind kind, const std::string& text) {
    skip();
    moves_.resize(lab_->moves_begun());
    moves_.push_back({lab_->now(), kind, text});
    make_next_move(true);
    show_start_of_last_move();
  }

  void add_move_in_wait(const std::string& line) {
    moves_.resize(shown_.moves);
    moves_.push_back({shown_.moment, Move::Kind::kCommandInWait, line});
    replay(shown_);
    if (has_moves_ahead()) make_next_move(true);
    show_start_of_last_move();
  }

  void show_start_of_last_move() {
    const Duration began = moves_.back().moment;
    const RepeatableLab::LastMove& move = lab_->last_move();
    const bool is_short = !move.was_seen || move.ended - began <= kShortMoveMax;
    last_moment_ = began;
    film_time_ = {};
    while (!film_.empty() && film_.first().moment <= (is_short ? move.ended : began)) show_frame();
    ticked_at_ = host_.real_time();
    publish_moves();
  }

  Report tell(const PageCommand& command) {
    Report report = lab_->activity().run(command);
    if (command.is("course hint")) {
      const Json challenge = lab_->activity().challenge();
      film_.set("challenge", challenge);
      host_.publish_part("challenge", challenge);
    }
    host_.publish_part("report", report.json());
    return report;
  }

  // Where the run's future is known, the clock's commands act on the film, and are no moves.
  std::optional<Report> steer_film(const PageCommand& command, bool is_in_wait) {
    if (command.is("freeze") && (is_in_wait || has_moves_ahead())) {
      pause(Pause::kByFreeze);
      return Report{command.line, true,
                    "The run stands still. `step` moves it, `thaw` lets it go on."};
    }
    if (command.is("step") && is_in_wait) {
      const Arguments& arguments = command.invocation.arguments;
      const bool has_span = arguments.has("DURATION");
      const Duration end =
          has_span ? shown_.moment + lab_->context().duration(arguments.text("DURATION"))
                   : Duration::max();
      pause_ = Pause::kByFreeze;
      for (bool has_news = false; !has_news && !film_.empty() && shown_.moment < end; show_frame())
        has_news = !has_span && film_.first().update && !film_.first().update->events.empty();
      return Report{command.line, true, "The run has moved on, and stands still."};
    }
    if (!command.is("thaw") || (pause_ == Pause::kNone && !is_in_wait)) return std::nullopt;
    pause(Pause::kNone);
    Context& context = lab_->context();
    if (!is_in_wait && !has_moves_ahead() && context.has_lab() && context.clock().frozen())
      return std::nullopt;
    return Report{command.line, true, "The run goes on."};
  }

  void pause(Pause kind) {
    pause_ = kind;
    ticked_at_ = host_.real_time();
    host_.publish_part("time", time_json());
  }

  void show_frame() {
    Frame frame = film_.take_first();
    shown_ = {frame.moment, frame.moves_begun};
    last_moment_ = std::max(last_moment_, shown_.moment);
    frame.parts["time"] = time_json();
    std::vector<Json> samples;
    if (frame.restarts) {
      for (const auto& [moment, sample] : samples_) samples.push_back(sample);
    }
    for (const Json& sample : frame.update ? frame.update->samples : std::vector<Json>()) {
      samples.push_back(sample);
      samples_.emplace_back(frame.moment, sample);
      if (samples_.size() > kKeptSamplesMax) samples_.pop_front();
    }
    for (const Cue& cue : frame.cues) tell_room(cue);
    host_.publish([&](PageFeed& feed) {
      if (frame.restarts) feed.restart();
      if (frame.update) feed.post(frame.update->scene, frame.update->events, samples);
      for (const auto& [part, value] : frame.parts) feed.set(part, value);
    });
  }

  [[nodiscard]] Json time_json() const {
    const auto in_ms = [](Duration moment) { return moment / Milliseconds(1); };
    return Json::object({{"first_ms", in_ms(lab_->earliest().moment)},
                         {"shown_ms", in_ms(shown_.moment)},
                         {"last_ms", in_ms(last_moment_)},
                         {"first_move", lab_->earliest().moves},
                         {"moves_shown", shown_.moves},
                         {"paused", pause_ != Pause::kNone},
                         {"waiting", !film_.empty()}});
  }

  void publish_moves() {
    std::vector<Json> commands;
    for (std::size_t i = 0; i < moves_.size(); ++i) {
      if (moves_[i].kind == Move::Kind::kReply) continue;
      commands.push_back(Json::object({{"number", i},
                                       {"moment_ms", moves_[i].moment / Milliseconds(1)},
                                       {"line", moves_[i].text}}));
    }
    host_.publish_part("moves", commands);
  }

  std::vector<Move> moves_;  // After going back, some of them lie ahead.
  std::optional<RepeatableLab> lab_;
  Film film_;
  std::optional<RunPoint> films_from_;  // It is set while the moves before it are made unseen.
  std::optional<Duration> gives_up_at_;

  // These are moments of the run.
  RunPoint shown_;
  Duration last_moment_{};
  Duration move_began_{};
  Duration frame_due_{};
  Duration challenge_due_{};
  Duration frozen_idle_end_{};
  std::deque<std::pair<Duration, Json>> samples_;  // The plots keep their past after going back.

  Pause pause_ = Pause::kNone;
  Duration ticked_at_ = host_.real_time();
  Duration film_time_{};  // Real time that has not been spent on a frame yet.
};

}  // namespace

std::shared_ptr<PageRun> make_rewindable_run(PageHost& host, Scenario scenario) {
  return std::make_shared<RewindableRun>(host, std::move(scenario));
}

}  // namespace brokerlab::lab
