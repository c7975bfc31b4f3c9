#include "lab/search/seeded/why/story.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/event_query.h"
#include "lab/command/table.h"
#include "lab/search/seeded/faults.h"
#include "lab/search/seeded/why/group_checks.h"
#include "lab/search/seeded/why/judge.h"

namespace brokerlab::sim {
namespace {

using enum Trouble::Kind;

constexpr int kExplainedSteps = 12;
constexpr int kCuresAtEndMax = 6;
constexpr int kAskingsMax = 3;
// A trouble may hang on a race, so a replay is made with this many different delays.
constexpr std::uint64_t kWorldsPerReplay = 3;

struct StoryStep {
  Lines lines;
  EventId before = EventId::kNone;  // Its actions have higher ids than this.
};
using StorySteps = std::vector<StoryStep>;

Lines draw_explained_opening(Dice& dice, ClusterMode mode) {
  std::string up = fmt::format("up --brokers {}", dice.one_of({3, 3, 4}));
  up += dice.one_in(2) ? " --timing fast" : " --timing class";
  up += " --set offsets.topic.num.partitions=1";
  if (mode == ClusterMode::kKraft) {
    up += " --mode kraft";
    up += dice.one_of(
        {"", "", "", " --combined", " --combined", " --controllers 1", " --controllers 5"});
    if (dice.one_in(3)) up += " --set min.insync.replicas=2";  // More often, for the ELR.
  }
  for (const char* setting :
       {"min.insync.replicas=2", "unclean.leader.election.enable=true",
        "controlled.shutdown.enable=false", "leader.imbalance.check.interval.seconds=20"}) {
    if (dice.one_in(4) && up.find(setting) == std::string::npos)
      up += fmt::format(" --set {}", setting);
  }
  Lines lines = {
      up,
      "topic create t --assignment " +
          dice.one_of<std::string>({"1:2:3", "2:3:1", "3:2", "2:1,3:2", "2:3:1,3:1:2", "2,3"}),
      "produce t --count 4"};
  if (dice.one_in(2))
    lines.push_back("topic create passing --assignment " +
                    dice.one_of<std::string>({"2", "3:2", "2:3,3:1"}));
  if (dice.one_in(2)) {
    const char* const safety = dice.one_of({"--acks 1", "--acks all", "--idempotence on"});
    lines.push_back(
        fmt::format("load start t --rate 1 {}{}", safety, dice.one_in(2) ? " --group g" : ""));
  }
  if (dice.one_in(4)) {
    lines.front() +=
        fmt::format(" --set offsets.topic.replication.factor={}", dice.one_of({1, 2, 2, 3}));
    lines.emplace_back(kGroupProbe);
  }
  return lines;
}

bool has_group(const Lines& opening) { return opening.back().find("--group") != std::string::npos; }

WeightedFaults explained_faults(ClusterMode mode) {
  WeightedFaults weighted;
  for (const lab::RandomFault& fault : lab::random_faults(mode)) {
    weighted.insert(weighted.end(), fault.weights.search + (fault.weights.settled + 1) / 2,
                    fault.pattern);
  }
  return weighted;
}

// `settle` cannot see messages, nor that a leader counts a silent follower's lag.
void come_to_rest(SimulatedRun& run) {
  run.attempt("wait 0.2session");
  run.attempt("settle --timeout 10session");
  if (run.simulation().world.faults.faults.empty()) return;
  run.attempt("wait 2lag");
  run.attempt("settle --timeout 10session");
}

bool has_lost_metadata(SimulatedRun& run) { return run.simulation().checker.has_lost_metadata(); }

bool has_trouble(SimulatedRun& run, const Trouble& trouble) {
  if (has_lost_metadata(run)) return false;  // Nothing is judged after that.
  if (trouble.kind == kGroupStopped) return !run.attempt(kGroupProbe);
  const Truth truth(run.simulation());
  if (trouble.kind != kWriteFails) return truth.troubles().contains(trouble);
  return truth.image.find(trouble.partition) != nullptr &&
         !try_write(run.simulation(), run.context(), trouble.partition);
}

bool has_lost(SimulatedRun& run, const TopicPartition& id,
              const std::vector<lab::RecordId>& records) {
  const Truth truth(run.simulation());
  return std::ranges::all_of(records, [&](const lab::RecordId& record) {
    return truth.acknowledged(id).contains(record) &&
           !truth.copies(truth.image.find(id)->leader(), id).contains(record);
  });
}

// A trap, a failing disk or a planned crash may strike in the middle of a check.
bool has_struck_since(SimulatedRun& run, EventId latest) {
  const auto& entries = run.simulation().world.journal.entries();
  return std::any_of(
      entries.begin() + std::ptrdiff_t(raw(latest)), entries.end(), [](const JournalEntry& entry) {
        return entry.event.what.is<event::TrapSprung, event::BrokerHalted, event::Crashed>();
      });
}

// If the action has ended a node, the later actions that would have ended it before its next start.
std::vector<EventId> ends_while_down(SimulatedRun& run, EventId action) {
  using namespace event;
  const auto& entries = run.simulation().world.journal.entries();
  const JournalEntry& end = entries[raw(action) - 1];
  std::vector<EventId> ends;
  if (!end.event.what.is<Kill, Stop, Powercut>()) return ends;
  for (std::size_t i = raw(action); i < entries.size(); ++i) {
    if (lab::subject_of(entries[i]) != lab::subject_of(end)) continue;
    if (entries[i].event.what.is<BrokerStarting>()) break;
    if (entries[i].event.what.is<Kill, Stop, Powercut>()) ends.push_back(entries[i].id);
  }
  return ends;
}

// In KRaft mode, a broker keeps what it cannot deliver to the active controller.
bool may_hold_back_requests(Simulation& simulation) {
  const Truth truth(simulation);
  const auto is_cut_off = [&](BrokerId id) {
    return truth.runs(id) && !truth.sends_heartbeats(id);
  };
  return truth.faults.outage ||
         (truth.is_kraft() &&
          (!truth.can_commit() || std::ranges::any_of(simulation.cluster.ids(), is_cut_off)));
}

bool has_only_group_events_since(SimulatedRun& run, EventId latest) {
  const auto& entries = run.simulation().world.journal.entries();
  return std::all_of(
      entries.begin() + std::ptrdiff_t(raw(latest)), entries.end(),
      [](const JournalEntry& entry) { return lab::group_of(entry.event).has_value(); });
}

class ExplainedStory {
 public:
  ExplainedStory(lab::Context& outer, std::uint64_t seed, CheckCounts& counts, ClusterMode mode)
      : outer_(outer),
        seed_(seed),
        dice_(Dice(seed).next()),
        counts_(counts),
        opening_(draw_explained_opening(dice_, mode)) {}

  std::optional<Violation> play() {
    try {
      std::optional<Violation> violation = play_steps();
      if (violation) throw WrongAnswer(violation->invariant, violation->text);
      if (!suspects_.empty() && dice_.one_in(2)) check_blame(dice_.one_of(suspects_));
      return std::nullopt;
    } catch (const WrongAnswer& wrong) {
      return with_story(wrong.invariant, wrong.what());
    } catch (const lab::Refused& refusal) {
      return with_story("why-complete", fmt::format("`why` gives no answer: {}", refusal.what()));
    }
  }

 private:
  [[nodiscard]] Violation with_story(const std::string& invariant, const std::string& text) const {
    Lines story = opening_;
    for (const StoryStep& step : steps_)
      story.insert(story.end(), step.lines.begin(), step.lines.end());
    return {invariant,
            fmt::format("{}\nThe cluster came to rest after each step of this story:\n  {}", text,
                        lab::join(story, "\n  "))};
  }

  // A trouble that began with a step, and the steps that `why` blamed.
  struct Suspect {
    Trouble trouble;
    std::size_t step;
    std::set<std::size_t> blamed;
    Diagnosis diagnosis;
    std::set<std::size_t>
        repeats;  // Steps that would end a node again that a blamed one has ended.
  };

  std::optional<Violation> play_steps() {
    SimulatedRun run(outer_, seed_);
    Judge judge(run);
    for (const std::string& line : opening_) run.demand(line);
    const WeightedFaults faults = explained_faults(run.simulation().cluster.mode());
    for (int left = kExplainedSteps; left > 0 && !run.violation() && !has_lost_metadata(run);
         --left) {
      const bool is_passing =
          run.simulation().snapshot().topics.contains("passing") && dice_.one_in(3);
      std::string line =
          draw_fault(run.simulation(), dice_, faults, {is_passing ? "passing" : "t"});
      if (has_group(opening_) && dice_.one_in(2)) {
        const std::string other = draw_fault(run.simulation(), dice_, faults, {kOffsetsTopic});
        if (!other.starts_with("topic") && !other.starts_with("produce")) line = other;
      }
      const bool is_request =
          std::ranges::count(
              std::array<std::string_view, 5>{"elect", "reassign", "config", "topic", "produce"},
              split(line, ' ')[0]) > 0;
      if (is_request && line.find("--timeout") == std::string::npos) line += " --timeout 2lag";
      take_step(run, judge, {line});
      if (dice_.one_in(3)) check_write(run, judge);
      if (has_group(opening_) && dice_.one_in(3)) check_group(run, judge);
      if (dice_.one_in(6)) follow_remedy(run, judge);
    }
    for (int left = kCuresAtEndMax; left > 0 && follow_remedy(run, judge);) --left;
    counts_["findings"] += judge.findings_checked();
    return run.violation();
  }

  void take_step(SimulatedRun& run, Judge& judge, const Lines& lines) {
    steps_.push_back({lines, run.simulation().world.journal.latest()});
    for (const std::string& line : lines) {
      run.attempt(line);
      judge.note_step();
    }
    // A class also asks while the cluster is still reacting.
    if (!run.violation() && dice_.one_in(3)) (void)judge.ask();
    come_to_rest(run);
    ask_at_rest(run, judge);
  }

  void ask_at_rest(SimulatedRun& run, Judge& judge) {
    const std::optional<Diagnoses> before = std::exchange(diagnoses_, std::nullopt);
    for (int tries = 0; tries < kAskingsMax && !diagnoses_ && !run.violation(); ++tries)
      diagnoses_ = judge.ask();
    const char* const unjudged =
        has_lost_metadata(run) ? "steps after lost metadata" : "steps that never came to rest";
    ++counts_[diagnoses_ ? "steps" : unjudged];
    if (!before || !diagnoses_) return;
    for (const auto& [trouble, diagnosis] : *diagnoses_) {
      const bool is_operators = trouble.kind == kMoving || trouble.kind == kDeleting;
      if (trouble.kind == kGroupStopped && !has_group(opening_)) continue;
      const bool is_old =
          before->contains(trouble) ||
          (trouble.kind == kWriteFails && before->contains({kOffline, trouble.partition}));
      if (is_old || is_operators || trouble.kind == kDuplicated) continue;
      Suspect& suspect = suspects_.emplace_back(Suspect{trouble, steps_.size() - 1, {}, diagnosis});
      const auto add_step = [&](std::set<std::size_t>& steps, EventId action) {
        const auto later = std::ranges::lower_bound(steps_, action, {}, &StoryStep::before);
        if (later != steps_.begin()) steps.insert(later - steps_.begin() - 1);
      };
      for (const EventId action : diagnosis.actions) {
        add_step(suspect.blamed, action);
        for (const EventId repeat : ends_while_down(run, action)) add_step(suspect.repeats, repeat);
      }
    }
  }

  void check_write(SimulatedRun& run, Judge& judge) {
    if (!diagnoses_ || run.violation()) return;
    const TopicPartition id =
        dice_.one_of(run.simulation().snapshot().topic("t").partitions).partition;
    const EventId latest = run.simulation().world.journal.latest();
    const bool is_written = try_write(run.simulation(), run.context(), id);
    const auto stall = diagnoses_->find({kWriteFails, id});
    if (run.simulation().world.journal.latest() == latest) {
      ++counts_["writes"];
      if (!is_written && stall == diagnoses_->end() && !diagnoses_->contains({kOffline, id}))
        throw WrongAnswer(
            "why-complete",
            fmt::format("A write to {} fails, and no finding tells of that.", to_string(id)));
      if (is_written && stall != diagnoses_->end() && stall->second.is_certain)
        throw WrongAnswer("why-true", fmt::format("A write to {} succeeds.\n{}", to_string(id),
                                                  stall->second.text));
    }
    steps_.push_back(
        {{fmt::format("produce t --partition {} --count 1 --timeout 0.25session", id.index)},
         latest});
    come_to_rest(run);
    ask_at_rest(run, judge);
  }

  void check_group(SimulatedRun& run, Judge& judge) {
    if (!diagnoses_ || run.violation()) return;
    const EventId latest = run.simulation().world.journal.latest();
    steps_.push_back({{kGroupProbe}, latest});
    const bool works = run.attempt(kGroupProbe);
    const auto stop = diagnoses_->find({kGroupStopped});
    if (!run.violation() && has_only_group_events_since(run, latest)) {
      ++counts_["group reads"];
      if (!works && stop == diagnoses_->end())
        throw WrongAnswer("why-complete",
                          "A new member of the group cannot read, and no finding tells of that.");
      if (works && stop != diagnoses_->end() && stop->second.is_certain)
        throw WrongAnswer("why-true", "A new member of the group can read.\n" + stop->second.text);
    }
    come_to_rest(run);
    ask_at_rest(run, judge);
  }

  // Returns false if there is nothing to cure.
  bool follow_remedy(SimulatedRun& run, Judge& judge) {
    std::vector<Diagnoses::value_type> curable;
    for (const auto& each : diagnoses_.value_or(Diagnoses{})) {
      if (each.second.is_curable && (each.first.kind != kGroupStopped || has_group(opening_)))
        curable.push_back(each);
    }
    if (curable.empty() || run.violation()) return false;
    const Trouble trouble = dice_.one_of(curable).first;
    const EventId latest = run.simulation().world.journal.latest();
    std::string advice = diagnoses_->at(trouble).text;
    const bool was_outage = may_hold_back_requests(run.simulation());
    const std::set<std::string> refusals = diagnoses_->at(trouble).refusals;
    bool is_cured = cures(run, judge, trouble, diagnoses_->at(trouble).commands);
    // `why` cannot see two things in advance: the requests that wait for the end of an outage, and
    // that an ISR will be too small once the partition has a working leader.
    const bool is_offline = trouble.kind == kWriteFails && diagnoses_ &&
                            diagnoses_->contains({kOffline, trouble.partition});
    const Trouble next = is_offline ? Trouble{kOffline, trouble.partition} : trouble;
    if (!is_cured && diagnoses_ && diagnoses_->contains(next) &&
        (was_outage || !std::ranges::includes(refusals, diagnoses_->at(next).refusals))) {
      ++counts_["remedies that led to a second finding"];
      advice += diagnoses_->at(next).text;
      is_cured = !diagnoses_->at(next).is_curable ||
                 cures(run, judge, next, diagnoses_->at(next).commands);
    }
    if (has_struck_since(run, latest) || has_lost_metadata(run)) return true;
    ++counts_["remedies"];
    if (is_cured) return true;
    throw WrongAnswer("why-remedy",
                      fmt::format("The remedy does not end {}.\n{}", to_string(trouble), advice));
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the diagnosis that has the commands is
  // replaced meanwhile.
  bool cures(SimulatedRun& run, Judge& judge, const Trouble& trouble, Lines commands) {
    take_step(run, judge, commands);
    bool is_cured = run.violation() || !has_trouble(run, trouble);
    if (is_cured && trouble.kind != kWriteFails && trouble.kind != kGroupStopped) return true;
    if (!is_cured) {
      run.attempt("wait 4lag");
      come_to_rest(run);
      is_cured = run.violation() || !has_trouble(run, trouble);
    }
    come_to_rest(run);
    ask_at_rest(run, judge);
    return is_cured;
  }

  // How many of the worlds have the trouble, when the story is played up to its step without some
  // others.
  std::uint64_t replays_with(const Suspect& suspect, const std::set<std::size_t>& left_out) {
    std::uint64_t count = 0;
    for (std::uint64_t world = seed_; world < seed_ + kWorldsPerReplay; ++world) {
      SimulatedRun run(outer_, world);
      for (const std::string& line : opening_) run.demand(line);
      for (std::size_t step = 0; step <= suspect.step; ++step) {
        if (!left_out.contains(step)) {
          for (const std::string& line : steps_[step].lines) run.attempt(line);
        }
        come_to_rest(run);
      }
      // A trap or a planned crash that strikes at another moment makes this another story.
      const EventId latest =
          left_out.empty() ? run.simulation().world.journal.latest() : EventId::kNone;
      if (run.violation() || has_lost_metadata(run) || !has_trouble(run, suspect.trouble) ||
          has_struck_since(run, latest) ||
          !has_lost(run, suspect.trouble.partition, suspect.diagnosis.records))
        break;
      ++count;
    }
    return count;
  }

  void check_blame(const Suspect& suspect) {
    // A replay has other delays, and is of use only if the trouble begins with the same step there.
    Suspect earlier = suspect;
    if (replays_with(suspect, {}) == 0 || (earlier.step-- > 0 && replays_with(earlier, {}) > 0))
      return;
    ++counts_["replays"];
    std::set<std::size_t> left_out = suspect.blamed;
    left_out.insert(suspect.repeats.begin(), suspect.repeats.end());
    if (replays_with(suspect, left_out) < kWorldsPerReplay) return;
    // Without the early actions the others meet another cluster, and may cause a like trouble
    // there. That is another trouble, provided that this one needs the last action that was blamed.
    if (!suspect.blamed.empty() &&
        replays_with(suspect, {*suspect.blamed.rbegin()}) < kWorldsPerReplay) {
      ++counts_["replays with a like trouble of another cause"];
      return;
    }
    steps_.resize(suspect.step + 1);
    throw WrongAnswer(
        "why-blame",
        fmt::format("Without the actions that are blamed, the last step still brings {}.\n{}",
                    to_string(suspect.trouble), suspect.diagnosis.text));
  }

  lab::Context& outer_;
  std::uint64_t seed_;
  Dice dice_;
  CheckCounts& counts_;
  Lines opening_;
  StorySteps steps_;
  std::optional<Diagnoses> diagnoses_ = Diagnoses{};  // Of the latest step, if it came to rest.
  std::vector<Suspect> suspects_;
};

}  // namespace

std::optional<Violation> play_explained_story(lab::Context& outer, std::uint64_t seed,
                                              CheckCounts& counts, ClusterMode mode) {
  return ExplainedStory(outer, seed, counts, mode).play();
}

}  // namespace brokerlab::sim
