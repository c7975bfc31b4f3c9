#include "lab/course/check_watcher.h"

#include <fmt/core.h>

#include <set>
#include <thread>

#include "brokerd/base/text.h"
#include "lab/backends/process/background.h"
#include "lab/cluster/files.h"
#include "lab/cluster/stand_in.h"
#include "lab/explain/facts/query.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kLookoutName = "lookout";
constexpr Milliseconds kLookoutRest{25};
constexpr std::chrono::minutes kLookoutReplyWaitMax{2};

// To learn that the lookout is up to date, write "asked" and wait until "replied" is the same.
std::string lookout_file(const std::string& lab, std::string_view part) {
  return fmt::format("{}/lookout.{}", challenge_folder(lab), part);
}

class Invariant {
 public:
  Invariant(int line, Arguments claim)
      : line_(line), claim_(std::move(claim)), query_(parse_query(claim_.text("FACT"))) {}

  [[nodiscard]] int line() const { return line_; }

  [[nodiscard]] bool is_on_record() const {
    static const std::set<std::string> recorded = {
        "leader",           "isr",     "epoch",   "replicas",
        "controller",       "live",    "offline", "controller-epoch",
        "under-replicated", "isr-size"};
    return recorded.contains(query_.fact->name) && !query_.subject.viewer &&
           !names_a_fact(claim_.text("VALUE"));
  }

  // What cannot be told at present is no breach. The judge tests it once more, strictly.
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
      return std::nullopt;  // Its topic does not exist yet.
    }
  }

 private:
  int line_;
  Arguments claim_;
  Query query_;
};

class CheckWatcher {
 public:
  CheckWatcher(Context& context, const Attempt& attempt) : context_(context) {
    for (const ChallengeLine& line : attempt.select(ChallengeLine::Kind::kAlways)) {
      const Invariant invariant(line.number,
                                parse_step(line.text, attempt.variables).invocation.arguments);
      (invariant.is_on_record() ? on_record_ : sampled_).push_back(invariant);
    }
  }

  void look_at(const shm::Tree& registry) { test(on_record_, recorded_snapshot(registry)); }
  void sample() {
    if (!sampled_.empty()) test(sampled_, context_.snapshot());
  }

 private:
  void test(std::vector<Invariant>& invariants, const Snapshot& cluster) {
    std::erase_if(invariants, [&](const Invariant& invariant) {
      const std::optional<std::string> breach = invariant.breach(context_, cluster);
      if (!breach) return false;
      breaches_[std::to_string(invariant.line())] = *breach;
      replace_file(lookout_file(context_.folder, "breaches"), format_properties(breaches_));
      return true;
    });
  }

  Context& context_;
  std::vector<Invariant> on_record_;
  std::vector<Invariant> sampled_;
  Properties breaches_;
};

Output keep_lookout(Context& context, const Arguments& /*arguments*/) {
  const std::optional<Attempt> attempt = read_attempt(context.folder);
  if (!attempt) throw Refused("This lab has no challenge.");
  CheckWatcher lookout(context, *attempt);
  shm::Registry registry(context.lab().folder().shm());  // Its own, which nothing else moves on.
  lookout.look_at(registry.tree());
  std::string replied;
  while (!context.console.interrupted() && path_exists(challenge_folder(context.folder))) {
    const std::string asked = read_file(lookout_file(context.folder, "asked")).value_or("");
    const auto began = std::chrono::steady_clock::now();
    while (registry.replay_one()) lookout.look_at(registry.tree());
    lookout.sample();
    if (std::exchange(replied, asked) != asked) {
      replace_file(lookout_file(context.folder, "replied"), asked);
    }
    // A costly fact must not take from the brokers the processor that they need.
    std::this_thread::sleep_for(kLookoutRest + (std::chrono::steady_clock::now() - began));
  }
  return {};
}

void keep_lookout_within(StandIn& stand_in, Context& context, const Attempt& attempt) {
  const auto lookout = std::make_shared<CheckWatcher>(context, attempt);
  lookout->look_at(stand_in.tree());
  lookout->sample();
  stand_in.watch_registry([lookout, &stand_in] { lookout->look_at(stand_in.tree()); });
  stand_in.set_chore(kLookoutName, [lookout] {
    lookout->sample();
    return false;
  });
}

}  // namespace

void post_lookout(Context& context, const Attempt& attempt) {
  if (attempt.select(ChallengeLine::Kind::kAlways).empty()) return;
  if (StandIn* const stand_in = context.stand_in()) {
    keep_lookout_within(*stand_in, context, attempt);
  } else {
    (void)start_background(
        context, kLookoutName,
        {.argv = {sibling_program("ctl"), "--lab", context.folder, "exercise", "lookout"},
         .log = lookout_file(context.folder, "log")});
  }
  const Breaches breaches = breaches_up_to_now(context, attempt);
  if (breaches.empty()) return;
  throw Refused(fmt::format("{}:{}: This is broken before the student begins. {}",
                            attempt.challenge.script.name, breaches.begin()->first,
                            breaches.begin()->second));
}

void dismiss_lookout(Context& context) {
  if (StandIn* const stand_in = context.stand_in()) return stand_in->set_chore(kLookoutName, {});
  stop_background(context, kLookoutName, Duration::zero());
}

Breaches breaches_so_far(const std::string& lab_folder) {
  Breaches breaches;
  const std::string text = read_file(lookout_file(lab_folder, "breaches")).value_or("");
  for (const auto& [line, seen] : parse_properties(text)) {
    breaches[static_cast<int>(parse_integer(line).value_or(0))] = seen;
  }
  return breaches;
}

Breaches breaches_up_to_now(Context& context, const Attempt& attempt) {
  if (attempt.select(ChallengeLine::Kind::kAlways).empty()) return {};
  if (context.stand_in() != nullptr) return breaches_so_far(context.folder);
  const std::string asked = std::to_string(raw(context.lab().controls().next_event_id()));
  replace_file(lookout_file(context.folder, "asked"), asked);
  const auto replied = [&] { return read_file(lookout_file(context.folder, "replied")) == asked; };
  (void)context.wait_until({"the lookout", kLookoutReplyWaitMax}, [&] {
    return replied() || !find_background(context.lab(), kLookoutName);
  });
  if (replied()) return breaches_so_far(context.folder);
  throw std::runtime_error(
      fmt::format("The process that watches `check always` has stopped. {}\nTo begin again: {}",
                  printable(trim(read_file(lookout_file(context.folder, "log")).value_or(""))),
                  attempt.restart_command()));
}

Command lookout_command() {
  return {.words = "exercise lookout",
          .summary = "Be the background process behind `check always`",
          .example = "exercise lookout",
          .use = Command::Use::kInternal,
          .run = keep_lookout};
}

}  // namespace brokerlab::lab
