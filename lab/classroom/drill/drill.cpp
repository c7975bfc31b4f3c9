#include "lab/classroom/drill/drill.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/settings.h"
#include "lab/actions/brokers/config_option.h"
#include "lab/actions/brokers/mode_options.h"
#include "lab/backends/process/process_backend.h"
#include "lab/classroom/drill/consumer_drill.h"
#include "lab/classroom/drill/faults.h"
#include "lab/classroom/drill/lock_drill.h"
#include "lab/classroom/drill/processor_drill.h"
#include "lab/classroom/drill/producer_drill.h"
#include "lab/classroom/drill/report.h"
#include "lab/classroom/drill/starters.h"
#include "lab/classroom/pace.h"
#include "lab/cluster/files.h"
#include "lab/cluster/throwaway.h"
#include "lab/command/capturing_console.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

DrillRole role_in(const Arguments& arguments) {
  if (arguments.has("--lock")) return DrillRole::kLock;
  if (arguments.has("--processor")) return DrillRole::kProcessor;
  return arguments.has("--consumer") ? DrillRole::kConsumer : DrillRole::kProducer;
}

// In the order of DrillRole.
const std::vector<std::string>& role_names() {
  static const std::vector<std::string> names = {"producer", "consumer", "lock", "processor"};
  return names;
}

std::vector<std::string> faults_of(DrillRole role) {
  if (role == DrillRole::kLock) return names_of_faults(kLockFaults);
  if (role == DrillRole::kProcessor) return names_of_faults(kProcessorFaults);
  return role == DrillRole::kProducer ? names_of_faults(kProducerFaults)
                                      : names_of_faults(kConsumerFaults);
}

// Throws BadUsage for a name that this drill does not have.
std::vector<std::string> chosen_faults(const Arguments& arguments) {
  const std::vector<std::string> known = faults_of(role_in(arguments));
  std::vector<std::string> chosen;
  for (const std::string& list : arguments.all("--only")) {
    for (const std::string_view part : split(list, ',')) {
      const std::string& name = chosen.emplace_back(lower_case(trim(part)));
      if (std::ranges::count(known, name) > 0) continue;
      throw BadUsage(fmt::format("--only: The drill of a {} has no fault {}.{} It has {}.",
                                 role_names().at(raw(role_in(arguments))), in_quotes(name),
                                 did_you_mean(name, known), listed(known, "and")));
    }
  }
  return chosen;
}

void check_drill(const Arguments& arguments) {
  if (arguments.has("--starter") == arguments.has("PROGRAM")) {
    throw BadUsage(
        "Give either your program, or --starter to get one to begin with:\n"
        "  ctl drill --starter producer > producer.py\n"
        "  ctl drill -- python3 producer.py");
  }
  for (const char* option : {"--consumer", "--processor", "--no-duplicates", "--config"}) {
    if (arguments.has("--lock") && arguments.has(option))
      throw BadUsage(
          fmt::format("The drill of a lock uses only the registry. Leave out {}.", option));
  }
  for (const char* option : {"--consumer", "--config"}) {
    if (arguments.has("--processor") && arguments.has(option))
      throw BadUsage(
          fmt::format("The drill of a processor does not take {}. Leave it out.", option));
  }
  if (arguments.has("--lock") && arguments.has("--mode") &&
      parse_mode(arguments.text("--mode")) == ClusterMode::kKraft)
    throw BadUsage("KRaft mode has no registry in which to keep a lock. Leave out --mode.");
  (void)chosen_faults(arguments);
  if (!arguments.has("--junit")) return;
  const std::string& report = arguments.text("--junit");
  std::vector<std::string> inputs = arguments.all("PROGRAM");
  if (arguments.has("--config")) inputs.push_back(arguments.text("--config"));
  for (const std::string& word : inputs) {
    if (path_exists(word) && absolute_path(word) == absolute_path(report)) {
      throw BadUsage(
          fmt::format("--junit would write its report over {}. Name a file such as report.xml.",
                      in_quotes(report)));
    }
  }
}

Output show_starter(const std::string& role) {
  const std::string_view source = starter_program(role);
  return {std::string(trim(source)), Json::object({{"starter", role}, {"source", source}})};
}

// The brokers get these settings of the file, but the drill's own topics do not follow them.
void translate_for_drill(ImportedConfig& config, DrillRole role) {
  config.translate("num.partitions", "1", "1 for the drill's topic. Each fault hits its leader.");
  config.translate("default.replication.factor", std::to_string(kDrillReplicas),
                   "3 for the drill's topic. The faults need two followers.");
  const std::string keeps_all = "The drill's topic keeps all records, or they would seem lost.";
  config.translate("log.cleanup.policy", "delete", keeps_all);
  for (const char* limit : {"ms", "minutes", "hours", "bytes"})
    config.translate(std::string("log.retention.") + limit, "-1", keeps_all);
  if (role == DrillRole::kProducer) return;

  const Settings settings(config.settings);
  config.translate("offsets.topic.num.partitions", "1",
                   "1, so that the drill knows the coordinator of any group.");
  const auto lower = [&](const char* key, int most, const std::string& note) {
    if (settings.number(key) > most) config.translate(key, std::to_string(most), note);
  };
  lower("offsets.topic.replication.factor", kDrillReplicas,
        "3, because the drill's controller holds no replica.");
  lower("min.insync.replicas", kConsumerMinIsrMax,
        "2 for the drill's topic, to write while a broker is down.");
}

// Stores the brokers' settings for the drill's `up`. Returns what became of the file of --config.
std::optional<ImportedConfig> configure_drill(Context& context, const Arguments& arguments) {
  const std::optional<ConfigFile> file = read_config_option(context, arguments);
  StretchedTiming pace = chosen_pace(arguments);
  if (file && file->is_kraft()) pace.mode = ClusterMode::kKraft;
  if (arguments.has("--mode")) pace.mode = parse_mode(arguments.text("--mode")).value();
  prepare_lab(context, pace);
  LabSettings settings = context.settings();
  settings.overrides["auto.leader.rebalance.enable"] = "false";
  std::optional<ImportedConfig> imported;
  if (file) {
    imported = file->import_into(settings, kDrillBrokers);
    settings.from_file = imported->settings;
    translate_for_drill(*imported, role_in(arguments));
    context.console.note(
        imported->table() +
        "\n\nThe drill's topic has one partition and three replicas, and keeps all its records.\n");
  } else {
    settings.overrides["min.insync.replicas"] = "2";
  }
  context.lifecycle().store_settings(context, settings, std::nullopt);
  return imported;
}

class DrillReport {
 public:
  // It is written at once, so that an old report is not mistaken for this run's, and a bad path is
  // found early.
  explicit DrillReport(const Arguments& arguments) : arguments_(arguments) {
    write({{0, "the drill runs", Check::Result::kError, "The drill has not ended."}});
  }

  void write(std::vector<Check> checks, std::string output = "") const {
    if (!arguments_.has("--junit")) return;
    write_junit_report(arguments_.text("--junit"),
                       {{.script = "drill of a " + role_names().at(raw(role_in(arguments_))),
                         .variant = "seed " + arguments_.text("--seed"),
                         .checks = std::move(checks),
                         .output = std::move(output)}});
  }

 private:
  const Arguments& arguments_;
};

struct DrillResult {
  DrillVerdict verdict;
  std::string errors;
  std::function<Output(const Console&)> show;
};

DrillResult drill_in_role(Context& context, const Arguments& arguments) {
  const DrillRole role = role_in(arguments);
  const std::optional<ImportedConfig> imported = configure_drill(context, arguments);
  const DrillOptions options{arguments.all("PROGRAM"), chosen_faults(arguments),
                             context.duration(arguments.text("--patience"))};
  if (role == DrillRole::kLock) {
    const LockRecord record = drill_lock(context, options);
    return {record.verdict, record.errors,
            [record](const Console& console) { return show_lock_drill(console, record); }};
  }
  const auto drill = role == DrillRole::kProducer   ? drill_producer
                     : role == DrillRole::kConsumer ? drill_consumer
                                                    : drill_processor;
  DrillRecord record = drill(context, options);
  if (imported) record.config = imported->json();
  const DrillVerdict verdict = verdict_on(role, record, arguments.has("--no-duplicates"));
  return {verdict, record.errors,
          [=](const Console& console) { return show_drill(console, role, record, verdict); }};
}

Output run_drill(Context& outer, const Arguments& arguments) {
  if (arguments.has("--starter")) return show_starter(arguments.text("--starter"));
  const DrillReport report(arguments);
  Context context(outer.backend(), outer.console);
  context.seed = arguments.integer("--seed");
  const ThrowawayLab throwaway(context, open_process_lab, arguments.has("--keep"));
  const StarvationGauge gauge;
  DrillResult result;
  try {
    result = drill_in_role(context, arguments);
  } catch (const std::exception& error) {
    report.write({{0, "the drill runs", Check::Result::kError, error.what()}});
    throw;
  }
  const DrillVerdict& verdict = result.verdict;
  const CapturingConsole without_colour([] { return false; });
  report.write(checks_of(verdict),
               fmt::format("{}\n\n{}", result.show(without_colour).text, result.errors));
  Output output = result.show(context.console);
  if (verdict.passed()) return output;
  context.console.emit(output);
  if (const auto starvation = gauge.starvation(context)) {
    context.console.note(*starvation + " If in doubt, run it again with --timing class.");
  }
  throw Refused(fmt::format("The program has failed the drill with seed {}.", *context.seed));
}

}  // namespace

Command drill_command() {
  return {
      .words = "drill",
      .summary = "Try a program of your own under faults",
      .example = "drill --seed 7 -- python3 producer.py",
      .traits = kTakesOver,
      .parameters = {{"PROGRAM", text_type("PROGRAM"), "After --, with its arguments", Count::kAny},
                     {"--consumer", flag_type(), "The program is a consumer"},
                     {"--processor", flag_type(), "The program copies one topic to another"},
                     {"--lock", flag_type(), "The program takes a lock in the registry"},
                     {"--starter", choice_type(role_names()), "Only print a program to begin with"},
                     {"--only", text_type("FAULTS"), "Only these, with commas between",
                      Count::kAny},
                     {"--seed", integer_type(0, INT64_MAX), "Orders the faults", {}, "1"},
                     {"--no-duplicates", flag_type(),
                      "A value that is written or processed twice fails"},
                     {"--patience", duration_type(), "For each phase with no fault", {}, "30s"},
                     mode_parameter(),
                     pace_parameter(),
                     config_parameter(),
                     {"--junit", text_type("FILE"), "Write a JUnit report there"},
                     {"--keep", flag_type(), "Leave the lab running afterwards"}},
      .check = check_drill,
      .run = run_drill,
      .details = fmt::format(
          "A producer gets the bootstrap address and the topic as its last two arguments,\n"
          "or in the place of {{bootstrap}} and {{topic}}. It reads a value from each line of\n"
          "its input, writes it to the topic, and prints it once it believes it is safe.\n"
          "Its faults: {}.\n\n"
          "A consumer also gets a group, as a third argument or in the place of {{group}}.\n"
          "It prints the value of each record that it processes, until it gets SIGTERM.\n"
          "Its faults: {}.\n\n"
          "A processor also gets a topic for its output, as a fourth argument or {{output}}.\n"
          "It must copy each committed value there exactly once.\n"
          "Its faults: {}.\n\n"
          "A lock gets ZooKeeper's address, as its last argument or as {{zookeeper}}. Three\n"
          "copies run. Whichever has the lock prints its fencing token again and again.\n"
          "Its faults: {}.",
          join(faults_of(DrillRole::kProducer), ", "), join(faults_of(DrillRole::kConsumer), ", "),
          join(faults_of(DrillRole::kProcessor), ", "), join(faults_of(DrillRole::kLock), ", "))};
}

}  // namespace brokerlab::lab
