#include "lab/script/player.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "brokerd/base/text.h"
#include "lab/brokers/pending.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// Marks each item with the line that it came from, and keeps a blank line around the narration.
class Transcript : public Console {
 public:
  explicit Transcript(Console& console) : console_(console) {}

  void begin_line(int number, bool as_json) {
    line_ = number;
    as_json_ = as_json;
  }

  void say(const std::string& text) {
    const std::string gap = any_shown_ && !narrating_ ? "\n" : "";
    show(gap + styled(Style::kStrong, wrap(printable(text))), "say", text);
    narrating_ = true;
  }

  void echo(const std::string& command) {
    show((narrating_ ? "\n" : "") + styled(Style::kFaint, "$ ctl " + command), "command", command);
  }

  void show(const std::string& text, const std::string& field, const Json& value) {
    console_.emit({text, Json::object({{"line", line_}, {field, value}})});
    any_shown_ = true;
    narrating_ = false;
  }

  void emit(const Output& item) override {
    show(as_json_ ? item.json.text() : item.text, "result", item.json);
  }
  void note(std::string_view message) override { console_.note(message); }
  void progress(std::string_view message) override { console_.progress(message); }
  [[nodiscard]] std::string styled(Style style, std::string_view text) const override {
    return console_.styled(style, text);
  }
  [[nodiscard]] bool interrupted() const override { return console_.interrupted(); }

 private:
  Console& console_;
  int line_ = 0;
  bool as_json_ = false;
  bool any_shown_ = false;
  bool narrating_ = false;
};

class Player {
 public:
  explicit Player(Context& outer)
      : transcript_(outer.console), context_(outer.folder, transcript_), random_(*outer.seed) {
    context_.seed = outer.seed;
    context_.timing = outer.timing;
    context_.throwaway = outer.throwaway;
    context_.any_ports = outer.any_ports;
    context_.in_script = true;
  }

  void play(const SourceLine& line) {
    const Step step = parse_step(line.text, variables_);
    transcript_.begin_line(line.number, step.invocation.json);
    switch (step.kind) {
      case Step::Kind::kSay:
        transcript_.say(step.text);
        break;
      case Step::Kind::kWait:
        wait(step.text);
        break;
      case Step::Kind::kLet:
        variables_[step.name] = step.choices[random_() % step.choices.size()];
        break;
      case Step::Kind::kLetGet:
        variables_[step.name] =
            step.invocation.command->run(context_, step.invocation.arguments).text;
        break;
      case Step::Kind::kCommand:
        run(step);
        break;
      case Step::Kind::kFails:
        run_expecting_refusal(step);
        break;
    }
    context_.throw_if_interrupted();
  }

 private:
  void run(const Step& step) {
    transcript_.echo(step.text);
    const Output output = step.invocation.command->run(context_, step.invocation.arguments);
    if (!output.streamed) transcript_.emit(output);
  }

  void run_expecting_refusal(const Step& step) {
    try {
      run(step);
    } catch (const Refused& refusal) {
      const auto is_wanted = [&](const std::string& name) {
        return lower_case(name) == lower_case(step.name);
      };
      if (!step.name.empty() && std::ranges::none_of(refusal.error_names, is_wanted)) {
        throw Refused(fmt::format("This should have failed with {}, but failed otherwise: {}",
                                  step.name, refusal.what()),
                      refusal.error_names);
      }
      transcript_.show(
          transcript_.styled(Style::kWarning, "refused, as expected: ") + refusal.what(), "refused",
          refusal.what());
      return;
    }
    throw Refused(fmt::format("`{}` should have failed, but it succeeded.", step.text));
  }

  void wait(const std::string& duration) {
    const bool has_lab = is_lab(context_.folder);
    const LabSettings before_up{.timing = context_.timing.value_or(LabSettings().timing)};
    const Duration span =
        parse_duration(duration, has_lab ? context_.lab().units() : before_up.units());
    Wait wait{format_duration(span) + " to pass", span, has_lab, Milliseconds(50)};
    if (has_lab) wait.news = [&] { return session_countdown(take_snapshot(context_.lab())); };
    (void)context_.wait_until(wait, [] { return false; });
  }

  Transcript transcript_;
  Context context_;
  Variables variables_;
  std::mt19937_64 random_;
};

}  // namespace

void play_script(Context& context, const Script& script) {
  Player player(context);
  for (const SourceLine& line : script.lines) {
    const auto placed = [&](const std::exception& error) {
      return fmt::format("{}:{}: {}", script.name, line.number, error.what());
    };
    try {
      player.play(line);
    } catch (const Interrupted&) {
      throw;
    } catch (const BadUsage& error) {
      throw BadUsage(placed(error));
    } catch (const Refused& error) {
      throw Refused(placed(error), error.error_names);
    } catch (const std::exception& error) {
      throw std::runtime_error(placed(error));
    }
  }
}

}  // namespace brokerlab::lab
