#include "lab/course/check_watcher.h"

#include <fmt/core.h>

#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/tasks.h"
#include "lab/explain/facts/query.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kWatcherName = "lookout";  // Stored labs have files of this name.
constexpr Milliseconds kWatcherRest{25};
constexpr std::chrono::minutes kWatcherReplyWaitMax{2};

// To learn that the watcher is up to date, write "asked" and wait until "replied" is the same.
std::string watcher_file(const std::string& lab, std::string_view part) {
  return fmt::format("{}/lookout.{}", challenge_folder(lab), part);
}

class AlwaysCheck {
 public:
  AlwaysCheck(int line, Arguments claim)
      : line_(line), claim_(std::move(claim)), query_(parse_query(claim_.text("FACT"))) {}

  [[nodiscard]] int line() const { return line_; }

  [[nodiscard]] bool is_on_record() const {
    static const std::set<std::string> recorded = {
        "leader",           "isr",      "epoch",   "replicas",
        "controller",       "live",     "offline", "controller-epoch",
        "under-replicated", "isr-size", "elr",     "fenced",
        "quorum-epoch"};
    return recorded.contains(query_.fact->name) && !query_.subject.viewer &&
           !names_a_fact(claim_.text("VALUE"));
  }

  // A fact that is unknown at present is not a breach. The judge tests it once more, strictly.
  [[nodiscard]] std::optional<std::string> breach(Context& context, const Snapshot& cluster) const {
    try {
      const Answer seen = answer_query(context, cluster, query_);
      std::string wanted = claim_.text("VALUE");
      if (seen.kind != Answer::Kind::kText && names_a_fact(wanted)) {
        wanted = answer_text(answer_query(context, cluster, parse_query(wanted)));
      }
      if (seen.kind == Answer::Kind::kUnknown || wanted == "unknown" ||
          holds(seen, parse_operator(claim_.text("OP")), wanted)) {
        return std::nullopt;
      }
      return printable(fmt::format("Expected {} {} {} throughout, but at one time it was {}.",
                                   claim_.text("FACT"), claim_.text("OP"), claim_.text("VALUE"),
                                   answer_text(seen)));
    } catch (const Refused&) {
      return std::nullopt;  // The check's topic does not exist yet.
    }
  }

 private:
  int line_;
  Arguments claim_;
  Query query_;
};

class CheckWatcher {
 public:
  CheckWatcher(Context& context, const Attempt& attempt)
      : context_(context), history_(context.metadata().history()) {
    for (const ChallengeLine& line : attempt.select(ChallengeLine::Kind::kAlways)) {
      const AlwaysCheck check(line.number,
                              parse_step(line.text, attempt.variables).invocation.arguments);
      (check.is_on_record() ? on_record_ : sampled_).push_back(check);
    }
  }

  // The task is done once the challenge is gone.
  bool take_turn() {
    if (!path_exists(challenge_folder(context_.folder))) return true;
    const std::string asked = read_file(watcher_file(context_.folder, "asked")).value_or("");
    while (const std::optional<Snapshot> state = history_->next()) test(on_record_, *state);
    if (!sampled_.empty()) test(sampled_, context_.snapshot());
    if (std::exchange(replied_, asked) != asked)
      replace_file(watcher_file(context_.folder, "replied"), asked);
    return false;
  }

 private:
  void test(std::vector<AlwaysCheck>& checks, const Snapshot& cluster) {
    std::erase_if(checks, [&](const AlwaysCheck& check) {
      const std::optional<std::string> breach = check.breach(context_, cluster);
      if (!breach) return false;
      breaches_[std::to_string(check.line())] = *breach;
      replace_file(watcher_file(context_.folder, "breaches"), format_properties(breaches_));
      return true;
    });
  }

  Context& context_;
  std::unique_ptr<MetadataHistory> history_;
  std::vector<AlwaysCheck> on_record_;
  std::vector<AlwaysCheck> sampled_;
  Properties breaches_;
  std::string replied_;
};

TaskTurn make_check_watcher(Context& context) {
  const std::optional<Attempt> attempt = read_attempt(context);
  if (!attempt) throw Refused("This lab has no challenge.");
  return [watcher = std::make_shared<CheckWatcher>(context, *attempt)] {
    return watcher->take_turn();
  };
}

}  // namespace

void start_check_watcher(Context& context, const Attempt& attempt) {
  if (attempt.select(ChallengeLine::Kind::kAlways).empty()) return;
  context.tasks().start(context, {kWatcherName,
                                  make_check_watcher,
                                  {"exercise", "watcher"},
                                  watcher_file(context.folder, "log")});
  const Breaches breaches = breaches_up_to_now(context, attempt);
  if (breaches.empty()) return;
  throw Refused(fmt::format("{}:{}: This is broken before the student begins. {}",
                            attempt.challenge.script.name, breaches.begin()->first,
                            breaches.begin()->second));
}

void stop_check_watcher(Context& context) {
  context.tasks().stop(context, kWatcherName, Duration::zero());
}

Breaches breaches_so_far(const std::string& lab_folder) {
  Breaches breaches;
  const std::string text = read_file(watcher_file(lab_folder, "breaches")).value_or("");
  for (const auto& [line, seen] : parse_properties(text)) {
    breaches[static_cast<int>(parse_integer(line).value_or(0))] = seen;
  }
  return breaches;
}

Breaches breaches_up_to_now(Context& context, const Attempt& attempt) {
  if (attempt.select(ChallengeLine::Kind::kAlways).empty()) return {};
  const std::string asked = std::to_string(context.client_time().count());
  replace_file(watcher_file(context.folder, "asked"), asked);
  const auto replied = [&] { return read_file(watcher_file(context.folder, "replied")) == asked; };
  context.tasks().hurry();
  (void)context.wait_until({"the checks to be tested", kWatcherReplyWaitMax},
                           [&] { return replied() || !context.tasks().is_running(kWatcherName); });
  if (replied()) return breaches_so_far(context.folder);
  throw std::runtime_error(
      fmt::format("The process that watches `check always` has stopped. {}\nTo begin again: {}",
                  printable(trim(read_file(watcher_file(context.folder, "log")).value_or(""))),
                  attempt.restart_command()));
}

Command check_watcher_command() {
  return {.words = "exercise watcher",
          .summary = "Run the background process for `check always`",
          .example = "exercise watcher",
          .use = Command::Use::kInternal,
          .run = [](Context& context, const Arguments&) {
            return serve_task(context, make_check_watcher(context), kWatcherRest);
          }};
}

}  // namespace brokerlab::lab
