#include "lab/script/playback.h"

#include <fmt/core.h>

#include "lab/script/clock_hold.h"

namespace brokerlab::lab {
namespace {

// Shows nothing but how far it has come.
class Backstage : public SilentView {
 public:
  Backstage(Console& console, int last_line) : SilentView(console), last_line_(last_line) {}

  void show(const Cue& cue) override {
    if (cue.kind != Cue::Kind::kCommand) return;
    place_ = fmt::format("Catching up, line {} of {}: {}", cue.line, last_line_, cue.text);
    progress("");
  }
  void progress(std::string_view /*message*/) override { console_.progress(place_); }

 private:
  int last_line_;
  std::string place_ = "Catching up";
};

// Clients count real time, so a command that has one must not be hurried.
bool only_waits(const Step& step) {
  return step.kind == Step::Kind::kWait || step.runs("expect") || step.runs("settle") ||
         step.runs("start");
}

class Performer {
 public:
  Performer(Player& player, ScriptView& view, const Script& script)
      : player_(player), view_(view), script_(script), result_{{script.name}} {}

  // False if the script ends here.
  bool play(const SourceLine& line, bool hurried) {
    while (true) {
      Check check{line.number, line.text, Check::Result::kPassed};
      const std::exception_ptr error = attempt(line, hurried, check);
      const auto choice =
          check.result == Check::Result::kFailed ? consult(check) : ScriptView::Choice::kStop;
      if (error && choice == ScriptView::Choice::kRetry) continue;
      if (error || is_check_) result_.outcome.checks.push_back(check);
      if (!result_.error) result_.error = error;
      return !error || choice == ScriptView::Choice::kGoOn;
    }
  }

  void skip(const SourceLine& line) {
    const std::string word = first_word(line.text);
    if (word == "expect" || word == "fails")
      result_.outcome.checks.push_back({line.number, line.text});
  }

  [[nodiscard]] const Performance& result() const { return result_; }

 private:
  std::exception_ptr attempt(const SourceLine& line, bool hurried, Check& check) {
    const auto began = std::chrono::steady_clock::now();
    std::exception_ptr error;
    try {
      at_line(script_.name, line.number, [&] {
        const Step step = parse_step(line.text, player_.variables());
        is_check_ = step.kind == Step::Kind::kFails || step.runs("expect");
        std::optional<ClockRush> rush;
        if (hurried && only_waits(step)) rush.emplace(player_.context().folder);
        player_.play(step, line.number);
      });
    } catch (const std::exception& thrown) {
      error = std::current_exception();
      check.message = thrown.what();
      check.result = dynamic_cast<const Refused*>(&thrown) != nullptr ? Check::Result::kFailed
                                                                      : Check::Result::kError;
    }
    check.took = std::chrono::steady_clock::now() - began;
    return error;
  }

  ScriptView::Choice consult(const Check& check) {
    if (!view_.sets_the_pace()) return ScriptView::Choice::kStop;
    const ClockHold hold(player_.context().folder);
    return view_.await_choice(check.message);
  }

  Player& player_;
  ScriptView& view_;
  const Script& script_;
  Performance result_;
  bool is_check_ = false;
};

}  // namespace

Performance perform(Player& player, ScriptView& view, const Script& script, int first_line) {
  Backstage backstage(view, first_line - 1);
  Performer performer(player, view, script);
  if (may_have_recap(script)) player.write_recipes();
  bool going = true;
  for (const SourceLine& line : script.lines) {
    const bool hurried = line.number < first_line && first_word(line.text) != "lesson";
    player.set_view(hurried ? backstage : view);
    if (line.number == first_line) view.progress("");
    if (going) {
      going = performer.play(line, hurried);
    } else {
      performer.skip(line);
    }
  }
  player.set_view(view);
  return performer.result();
}

}  // namespace brokerlab::lab
