#include "lab/app/apps.h"

#include <fmt/core.h>

#include <csignal>

#include "brokerd/base/text.h"
#include "brokerd/events/ctl.h"
#include "lab/actions/registry/port.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kAppsMax = 64;
constexpr std::size_t kAppLinesShown = 20;
constexpr std::size_t kAppBytesReported = std::size_t{64} << 10;
constexpr Milliseconds kAppPoll{10};

}  // namespace

std::string Apps::App::output() const {
  const std::string all = earlier_output + program->output().end(kAppBytesReported);
  return all.substr(all.size() - std::min(all.size(), kAppBytesReported));
}

Output Apps::start(const std::string& name, const std::vector<std::string>& words) {
  std::string earlier_output;
  if (apps_.contains(name)) {
    App& old = find(name);
    if (!has_ended(old)) {
      throw Refused(fmt::format(
          "App {0} is already running. End it with `app stop {0}`, or choose another name.", name));
    }
    if (!old.end_is_reported && old.program->exit_status() != 0) refuse(old, describe_end(old));
    earlier_output = old.output();
  } else if (apps_.size() == kAppsMax) {
    throw BadUsage(fmt::format("A script may have at most {} apps. Use a name again.", kAppsMax));
  }
  Properties values = {{"bootstrap", context_.snapshot().bootstrap()}, {"dir", context_.folder}};
  if (const auto address = zookeeper_address(context_)) values["zookeeper"] = *address;
  auto program = std::make_unique<UserProgram>(
      context_.folder,
      ProgramPlan{.words = words,
                  .values = values,
                  .folder = context_.script_folder.empty() ? "." : context_.script_folder,
                  .is_lab_throwaway = context_.throwaway});
  const App& app = apps_[name] = {name, std::move(program), earlier_output};
  // The program's arguments may hold a password, and a journal may be passed on in a recording.
  const std::string text = fmt::format("Started app {}.", name);
  record(app, "start", text);
  return {text, Json::object({{"app", name}, {"pid", app.program->pid()}})};
}

Output Apps::stop(const std::string& name, Duration timeout) {
  App& app = find_running(name);
  (void)send(app, SIGTERM, "stop", fmt::format("Asked app {} to stop (SIGTERM).", name));
  if (!await(app, "to stop", timeout, [] { return false; }) && !has_ended(app)) {
    (void)kill(name);
    refuse(app, fmt::format("App {} had not ended {} after SIGTERM, so it was killed. If it needs "
                            "longer, give --timeout.",
                            name, format_duration(timeout)));
  }
  const int status = *app.program->exit_status();
  if (status != 0 && status != kStatusAfterSignal + SIGTERM) refuse(app, describe_end(app));
  return show_end(app);
}

Output Apps::kill(const std::string& name) {
  App& app = find_running(name);
  app.end_is_recorded = app.end_is_reported = true;
  return send(app, SIGKILL, "kill", fmt::format("Killed app {} (SIGKILL).", name));
}

Output Apps::pause(const std::string& name) {
  App& app = find_running(name);
  if (app.is_paused) throw Refused(fmt::format("App {} is already paused.", name));
  return send(app, SIGSTOP, "pause", fmt::format("Paused app {} (SIGSTOP).", name));
}

Output Apps::resume(const std::string& name) {
  App& app = find_running(name);
  if (!app.is_paused) throw Refused(fmt::format("App {} is not paused.", name));
  return send(app, SIGCONT, "resume", fmt::format("Resumed app {} (SIGCONT).", name));
}

Output Apps::await_end(const std::string& name, int wanted_status, Duration timeout) {
  App& app = find(name);
  if (!await(app, "to end", timeout, [] { return false; }) && !has_ended(app)) {
    refuse(app, fmt::format("App {} still runs after {}. If it needs longer, give --timeout.", name,
                            format_duration(timeout)));
  }
  if (app.program->exit_status() != wanted_status) {
    refuse(app, fmt::format("{} The script expects status {}.", describe_end(app), wanted_status));
  }
  return show_end(app);
}

Output Apps::await_text(const std::string& name, const std::string& text, Duration timeout) {
  App& app = find(name);
  if (await(app, "to print " + in_quotes(text), timeout,
            [&] { return app.program->output().contains(text); })) {
    return {fmt::format("App {} has printed {}.", name, in_quotes(text)),
            Json::object({{"app", name}, {"printed", text}})};
  }
  if (has_ended(app)) {
    refuse(app, fmt::format("{} It has not printed {}.", describe_end(app), in_quotes(text)));
  }
  refuse(app, fmt::format("App {} has not printed {} within {}. A program must flush its output.",
                          name, in_quotes(text), format_duration(timeout)));
}

void Apps::finish(ScriptOutcome& outcome) {
  std::map<std::string, std::string> states;
  for (auto& [name, app] : apps_) {
    if (!has_ended(app)) {
      states[name] =
          fmt::format("App {} was {}.", name, app.is_paused ? "paused" : "still running");
      record(app, "stop", fmt::format("The script is over, so app {} is stopped.", name));
      app.program->begin_to_end();
      continue;
    }
    const bool is_news = !app.end_is_reported && app.program->exit_status() != 0;
    states[name] = describe_end(app);
    if (!is_news) continue;
    // Only the first failure is printed.
    app.output_is_shown = outcome.failure() == nullptr;
    outcome.checks.push_back(
        {0, fmt::format("app {} does not fail", name), Check::Result::kFailed,
         with_last_lines(app, "An app has failed while the script went on. " + states[name])});
  }
  for (auto& [name, app] : apps_) {
    app.program->end();
    if (!app.output_is_shown) last_words_.push_back(with_last_lines(app, states[name]));
    const std::string lines = last_lines(app.output(), SIZE_MAX);
    if (!lines.empty()) outcome.output += fmt::format("--- app {} ---\n{}\n", name, lines);
  }
}

Apps::App& Apps::find(const std::string& name) {
  const auto found = apps_.find(name);
  if (found == apps_.end()) {
    throw BadUsage(fmt::format("No `app start` has started an app called {}.", in_quotes(name)));
  }
  found->second.output_is_shown = false;
  return found->second;
}

Apps::App& Apps::find_running(const std::string& name) {
  App& app = find(name);
  if (!has_ended(app)) return app;
  refuse(app, describe_end(app) +
                  " This line needs an app that runs. For one that ends by "
                  "itself, use `app wait`.");
}

bool Apps::has_ended(App& app) {
  if (!app.program->exit_status()) return false;
  if (!std::exchange(app.end_is_recorded, true)) {
    record(app, "end",
           fmt::format("Found that app {} has ended with {}.", app.name,
                       describe_status(*app.program->exit_status())));
  }
  return true;
}

// Returns `done()`, as soon as that is true, the app has ended, or the time is over.
bool Apps::await(App& app, const std::string& what, Duration timeout,
                 const std::function<bool()>& done) {
  if (app.is_paused && !has_ended(app) && !done()) {
    throw Refused(fmt::format("App {0} is paused, so the wait would not end. First: app resume {0}",
                              app.name));
  }
  (void)context_.wait_until({fmt::format("app {} {}", app.name, what), timeout, false, kAppPoll},
                            [&] { return has_ended(app) || done(); });
  return done();
}

void Apps::record(const App& app, const std::string& action, const std::string& text) {
  if (!context_.has_lab()) return;  // An app goes on after `down --purge`.
  event::App what{app.name, action};
  if (action == "end") what.exit_status = app.program->exit_status();
  context_.record({.what = what, .text = text});
}

Output Apps::send(App& app, int signal, const std::string& action, const std::string& text) {
  record(app, action, text);
  app.program->signal(signal);
  app.is_paused = signal == SIGSTOP;
  return {text, Json::object({{"app", app.name}})};
}

std::string Apps::describe_end(App& app) {
  app.end_is_reported = true;
  return fmt::format("App {} has ended with {}.", app.name,
                     describe_status(*app.program->exit_status()));
}

Output Apps::show_end(App& app) {
  return {with_last_lines(app, describe_end(app)),
          Json::object({{"app", app.name},
                        {"exit_status", app.program->exit_status()},
                        {"output", app.program->output().end(kAppBytesReported)}})};
}

std::string Apps::with_last_lines(const App& app, const std::string& text) {
  const std::string lines =
      last_lines(app.program->output().end(kAppBytesReported), kAppLinesShown, "  | ");
  return text + (lines.empty() ? " It has printed nothing." : " Its last lines:\n" + lines);
}

void Apps::refuse(App& app, const std::string& text) {
  app.output_is_shown = true;
  throw Refused(with_last_lines(app, text));
}

}  // namespace brokerlab::lab
