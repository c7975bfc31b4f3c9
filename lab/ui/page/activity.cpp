#include "lab/ui/page/activity.h"

#include <utility>

#include "lab/command/capturing_console.h"
#include "lab/course/attempt.h"
#include "lab/course/progress.h"
#include "lab/ui/page/challenge_view.h"

namespace brokerlab::lab {
namespace {

// `course check` gives its verdict before it throws.
class ReportConsole : public CapturingConsole {
 public:
  using CapturingConsole::CapturingConsole;
  void emit(const Output& item) override {
    json = item.json;
    note(as_json ? item.json.text() : item.text);
  }
  bool as_json = false;
  Json json;
};

}  // namespace

Json Report::json() const {
  return Json::object({{"line", line}, {"done", done}, {"text", text}, {"running", false}});
}

Json Report::running(const std::string& line) {
  return Json::object({{"line", line}, {"done", true}, {"text", ""}, {"running", true}});
}

Activity::Activity(std::shared_ptr<Backend> lab, Place place, const Plan& plan,
                   LessonListener listener)
    : lab_(std::move(lab)), place_(place), plan_(plan), listener_(std::move(listener)) {}

void Activity::prepare(Context& context) const {
  context.in_script = true;
  if (place_ == Place::kOwnLab) return;
  context.throwaway = context.any_ports = true;
  context.seed = plan_.seed;
  context.mode = plan_.mode;
  context.timing = plan_.timing;
}

CommandGuard::Check Activity::script_check() const {
  if (plan_.is_trusted) return nullptr;
  return [this](Context& context, const Invocation& invocation) {
    check_reach(invocation);
    if (place_ == Place::kSimulator) check_size(context, invocation);
  };
}

void Activity::begin() {
  if (plan_.kind == Plan::Kind::kFreePlay) return;
  const CommandGuard guard(script_check());
  CapturingConsole console(listener_.is_closed);
  Context context(lab_, console);
  prepare(context);
  if (!is_challenge(plan_.script)) return lesson_.emplace(context, plan_, listener_).begin();
  (void)begin_attempt(context, parse_challenge(plan_.script), plan_.student);
  if (plan_.kind == Plan::Kind::kCourseItem)
    note_progress(console, plan_.script.name, CourseStage::kStarted);
}

void Activity::reply(const std::string& answer, bool counts) {
  const CommandGuard guard(script_check());
  if (lesson_) lesson_->reply(answer, counts);
}

bool Activity::only_tells(const PageCommand& command) {
  return command.invocation.help || command.is("glossary") ||
         (command.is("course") && !command.is("course check") && !command.is("course answer"));
}

Output Activity::carry_out(Context& context, const PageCommand& command) const {
  const Invocation& invocation = command.invocation;
  if (invocation.help) return {*invocation.help};
  if (place_ == Place::kSimulator) check_size(context, invocation);
  if (!command.is("course") && !only_tells(command)) return run_command(context, invocation);
  // `run_command` would let a moment pass. The checks are lines of the challenge's script.
  const CommandGuard guard(script_check());
  return invocation.command->run(context, invocation.arguments);
}

Report Activity::run(const PageCommand& command) const {
  ReportConsole console([this] {
    return listener_.is_closed() || (place_ == Place::kSimulator && listener_.is_skipped());
  });
  console.as_json = command.invocation.json;
  Report report{command.line};
  try {
    Context context(lab_->open_again(), console);
    prepare(context);
    if (const Output output = carry_out(context, command); !output.streamed) console.emit(output);
    report.done = true;
  } catch (const Interrupted&) {
    console.note("The command took too long, and was stopped.");
  } catch (const std::exception& error) {
    console.note(error.what());
  }
  report.text = console.text();
  if (command.is("course check")) report.verdict = console.json;
  return report;
}

void Activity::look(const std::function<void(Context&)>& action) const {
  CapturingConsole console;
  Context context(lab_->open_again(), console);
  action(context);
}

Json Activity::challenge() const {
  Json json;
  try {
    look([&](Context& context) {
      if (const std::optional<Attempt> attempt = read_attempt(context))
        json = challenge_json(context, *attempt);
    });
  } catch (const std::exception&) {
    // The lab is half made or half deleted. A command would say what is wrong.
  }
  return json;
}

}  // namespace brokerlab::lab
