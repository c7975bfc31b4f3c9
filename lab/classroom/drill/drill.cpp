// Phases with no fault and phases with a fault alternate, and in each the program is given a few
// values. A phase with no fault lasts until its values have arrived, so a slow program meets every
// fault just as a quick one does.
#include "lab/classroom/drill/drill.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "brokerd/base/text.h"
#include "lab/backends/process/process_backend.h"
#include "lab/classroom/drill/faults.h"
#include "lab/classroom/drill/program.h"
#include "lab/classroom/drill/report.h"
#include "lab/classroom/pace.h"
#include "lab/cluster/snapshot.h"
#include "lab/cluster/throwaway.h"
#include "lab/explain/audit/log_files.h"
#include "lab/script/player.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kDrillTopic = "drill";
constexpr int kValuesPerPhase = 4;
constexpr Milliseconds kDrillPoll{10};

// std::shuffle differs between libraries, and a seed must mean the same drill everywhere.
template <class Item>
std::vector<Item> shuffled(std::vector<Item> items, std::mt19937_64& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() % i]);
  return items;
}

// The address and the topic replace their placeholders in the words. If there are none, they go at
// the end.
std::vector<std::string> with_target(std::vector<std::string> words, const std::string& bootstrap) {
  const Properties values = {{"{bootstrap}", bootstrap}, {"{topic}", kDrillTopic}};
  bool placed = false;
  for (std::string& word : words) {
    for (const auto& [mark, value] : values) {
      for (auto at = word.find(mark); at != std::string::npos; at = word.find(mark)) {
        word.replace(at, mark.size(), value);
        placed = true;
      }
    }
  }
  if (!placed) words.insert(words.end(), {bootstrap, kDrillTopic});
  return words;
}

class Drill {
 public:
  Drill(Context& context, Duration patience)
      : context_(context),
        silent_view_(context.console),
        player_(context, silent_view_),
        patience_(patience),
        random_(*context.seed),
        record_{*context.seed} {}

  DrillRecord run(const std::vector<std::string>& words) {
    const std::vector<int> replicas = shuffled<int>({1, 2, 3}, random_);
    play(
        fmt::format("up --brokers 4 --controller 4 --set auto.leader.rebalance.enable=false\n"
                    "topic create {} --assignment {}:{}:{} --config min.insync.replicas=2",
                    kDrillTopic, replicas[0], replicas[1], replicas[2]));
    const std::string bootstrap = context_.snapshot().bootstrap();
    program_.emplace(with_target(words, bootstrap),
                     std::vector{"BROKERLAB_BOOTSTRAP=" + bootstrap,
                                 fmt::format("BROKERLAB_TOPIC={}", kDrillTopic)});
    calm("calm at first");
    for (const DrillFault& fault :
         shuffled<DrillFault>({std::begin(kDrillFaults), std::end(kDrillFaults)}, random_)) {
      if (!record_.stall.empty()) break;
      inject(fault);
      calm(fmt::format("calm after {}", fault.name));
    }
    program_->end_input();
    const Duration grace = record_.stall.empty() ? patience_ : session();
    (void)await("the program to end", grace, [] { return false; });
    record_.exit_status = program_->exit_status();
    look();
    program_.reset();
    return record_;
  }

 private:
  [[nodiscard]] Duration session() const { return context_.units().session; }

  void play(std::string_view script) {
    for (const std::string_view line : split(script, '\n')) {
      try {
        player_.play(parse_step(std::string(line), player_.variables()), 0);
      } catch (const Refused& refusal) {
        throw std::runtime_error(
            fmt::format("The lab has failed, not the program. {}", refusal.what()));
      }
    }
  }

  void cast_roles() {
    const Snapshot cluster = context_.snapshot();
    const PartitionStatus& partition = cluster.partition({kDrillTopic, 0});
    const BrokerList followers = without(partition.assignment.replicas, partition.leader());
    leader_log_ = cluster.broker(partition.leader()).log_dir;
    player_.variables() = {{"leader", to_string(BrokerList{partition.leader()})},
                           {"a", to_string(BrokerList{followers[0]})},
                           {"b", to_string(BrokerList{followers[1]})}};
  }

  // A value has a random part, so that none can be printed before it is given.
  std::vector<DrillValue>& give(DrillPhase phase) {
    for (int i = 0; i < kValuesPerPhase; ++i) {
      phase.values.push_back({fmt::format("v{}-{:06x}", ++values_given_, random_() % 0x1000000)});
      program_->give_line(phase.values.back().text);
    }
    return record_.phases.emplace_back(std::move(phase)).values;
  }

  // Reads what the program has printed, and what the log of the last known leader has.
  void look() {
    std::map<std::string, DrillValue*, std::less<>> values;
    for (DrillPhase& phase : record_.phases) {
      for (DrillValue& value : phase.values) values[value.text] = &value;
    }
    for (const std::string& line : program_->take_lines()) {
      if (values.contains(line)) {
        values[line]->confirmed = true;
      } else if (record_.stray.empty()) {
        record_.stray = line;
      }
    }
    for (const auto& [text, value] : values) value->copies = 0;
    for (LogCursor log(leader_log_, {kDrillTopic, 0}); log.record() != nullptr; log.advance()) {
      const auto found = values.find(trim(log.record()->value.value_or("")));
      if (found != values.end()) ++found->second->copies;
    }
  }

  // Returns false if the time runs out, or the program ends.
  bool await(std::string what, Duration timeout, const std::function<bool()>& done) {
    (void)context_.wait_until({std::move(what), timeout, false, kDrillPoll}, [&] {
      const bool ended = program_->exit_status().has_value();
      look();
      return ended || done();
    });
    return done();
  }

  void calm(const std::string& name) {
    play("expect under-replicated == 0 within 20lag\nsettle");
    cast_roles();
    const std::vector<DrillValue>& values = give({.name = name, .calm = true});
    const auto is_done = [](const DrillValue& value) {
      return value.confirmed || value.copies > 0;
    };
    if (await("the program to write", patience_, [&] { return is_done(values.back()); }) ||
        2 * std::ranges::count_if(values, is_done) >= kValuesPerPhase) {
      return;
    }
    const std::optional<int> status = program_->exit_status();
    record_.stall = status ? fmt::format("It ended, with status {}, before its input did.", *status)
                           : fmt::format("It had not written its values {} after they were given.",
                                         format_duration(patience_));
  }

  void inject(const DrillFault& fault) {
    const std::string story = read_prose(fault.story, player_.variables());
    context_.console.note(fmt::format("{}: {}.", fault.name, story));
    play(fault.inject);
    std::vector<DrillValue>& values = give({std::string(fault.name), story});
    if (fault.writes == DrillFault::Writes::kReachLeader) {
      (void)await("a write", 2 * session(), [&] {
        return std::ranges::any_of(values, [](const DrillValue& each) { return each.copies > 0; });
      });
    } else if (fault.writes == DrillFault::Writes::kAreUnsafe) {
      (void)await("the followers' return", session(), [] { return false; });
      for (DrillValue& value : values) value.premature = value.confirmed;
    }
    play(fault.recover);
  }

  Context& context_;
  SilentView silent_view_;
  Player player_;
  Duration patience_;
  std::mt19937_64 random_;
  DrillRecord record_;
  std::optional<Program> program_;
  std::string leader_log_;
  int values_given_ = 0;
};

Output run_drill(Context& outer, const Arguments& arguments) {
  Context context(outer.backend(), outer.console);
  context.seed = arguments.integer("--seed");
  const ThrowawayLab throwaway(context, open_process_lab, arguments.has("--keep"));
  const StarvationGauge gauge;
  prepare_lab(context, chosen_pace(arguments));
  const DrillRecord record =
      Drill(context, context.duration(arguments.text("--patience"))).run(arguments.all("PROGRAM"));
  const DrillVerdict verdict = verdict_on(record, arguments.has("--no-duplicates"));
  Output output = show_drill(context.console, record, verdict);
  if (verdict.passed()) return output;
  context.console.emit(output);
  if (const auto starvation = gauge.starvation(context)) {
    context.console.note(*starvation + " If in doubt, run it again with --timing class.");
  }
  throw Refused(fmt::format("The program has failed the drill with seed {}.", record.seed));
}

}  // namespace

Command drill_command() {
  return {.words = "drill",
          .summary = "Try your own producer under a series of faults",
          .example = "drill --seed 7 -- python3 producer.py",
          .traits = kTakesOver,
          .parameters = {{"PROGRAM", text_type("PROGRAM"), "After --, with its arguments",
                          Count::kAtLeastOne},
                         {"--seed", integer_type(0, INT64_MAX), "Orders the faults", {}, "1"},
                         {"--no-duplicates", flag_type(), "A value that is written twice fails"},
                         {"--patience", duration_type(), "For each phase with no fault", {}, "30s"},
                         pace_parameter(),
                         {"--keep", flag_type(), "Leave the lab running afterwards"}},
          .run = run_drill,
          .details =
              "The program gets the bootstrap address and the topic as its last two arguments,\n"
              "or in the place of {bootstrap} and {topic}. It reads a value from each line of\n"
              "its input, writes it to the topic, and prints it once it believes it is safe."};
}

}  // namespace brokerlab::lab
