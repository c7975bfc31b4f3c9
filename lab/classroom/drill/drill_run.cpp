#include "lab/classroom/drill/drill_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "brokerd/base/text.h"
#include "lab/classroom/drill/stored_values.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kDrillPoll{10};
constexpr std::size_t kErrorBytesReported = std::size_t{64} << 10;

}  // namespace

void append_unless_placed(std::vector<std::string>& words, const std::vector<std::string>& names) {
  const auto has_placeholder = [&](const std::string& word) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return word.find("{" + name + "}") != std::string::npos;
    });
  };
  if (std::ranges::any_of(words, has_placeholder)) return;
  for (const std::string& name : names) words.push_back("{" + name + "}");
}

// The text is cut only now and then, so that each line is copied a few times at most.
void keep_error_line(std::string& errors, const std::string& line) {
  errors += line + '\n';
  if (errors.size() > 2 * kErrorBytesReported) errors.erase(0, errors.size() - kErrorBytesReported);
}

DrillRun::DrillRun(Context& lab, DrillOptions chosen, std::vector<std::string> faults)
    : context(lab),
      options(std::move(chosen)),
      record{*lab.seed},
      silent_view(lab.console),
      player(lab, silent_view),
      faults_(std::move(faults)),
      random_(*lab.seed) {}

DrillRecord DrillRun::run() {
  const std::vector<int> replicas = shuffled<int>({1, 2, 3}, random_);
  play(fmt::format(
      "up --brokers {}{}", kDrillBrokers,
      context.settings().is_kraft() ? "" : fmt::format(" --controller {}", kDrillBrokers)));
  create_values_topic(kDrillTopic, replicas);
  begin(replicas);
  await_health();
  calm("calm at first");
  std::vector<std::size_t> order(faults_.size());
  std::iota(order.begin(), order.end(), 0);
  for (const std::size_t fault : shuffled(order, random_)) {
    if (!record.stall.empty() || is_format_wrong) break;
    if (!options.only.empty() && std::ranges::count(options.only, faults_[fault]) == 0) continue;
    inject(fault);
    await_health();
    calm("calm after " + faults_[fault]);
  }
  end();
  record.exit_status = program->exit_status();
  program->end();
  look();
  if (const auto problem = problem_of_storing()) record.format_problems.push_back(*problem);
  if (const auto problem = problem_of_printing()) record.format_problems.push_back(*problem);
  if (has_lost_lines_) {
    record.format_problems.emplace_back(
        "It printed so much that the drill could not read all of it. Print only the values, and "
        "send other text to standard error.");
  }
  record.errors = last_lines(record.errors, SIZE_MAX);
  return record;
}

void DrillRun::play(std::string_view script) {
  for (const std::string_view line : split(script, '\n')) {
    try {
      if (!line.empty()) player.play(parse_step(std::string(line), player.variables()), 0);
    } catch (const Refused& refusal) {
      throw std::runtime_error(
          fmt::format("The lab has failed, not the program. {}", refusal.what()));
    }
  }
}

void DrillRun::create_values_topic(std::string_view name, const std::vector<int>& replicas) {
  // Whatever the brokers' defaults are, no record may expire, or it would seem to be lost.
  play(
      fmt::format("topic create {} --assignment {}:{}:{} --config cleanup.policy=delete "
                  "--config retention.ms=-1 --config retention.bytes=-1",
                  name, replicas[0], replicas[1], replicas[2]));
}

// It also gives the variables of the faults their values.
void DrillRun::await_health() {
  play("expect under-replicated == 0 within 20lag\nsettle");
  const Snapshot cluster = context.snapshot();
  const PartitionStatus& partition = cluster.partition({kDrillTopic, 0});
  const BrokerList followers = without(partition.assignment.replicas, partition.leader());
  player.variables() = {{"leader", to_string(BrokerList{partition.leader()})},
                        {"a", to_string(BrokerList{followers[0]})},
                        {"b", to_string(BrokerList{followers[1]})}};
}

std::string DrillRun::announce(std::string_view name, std::string_view story) {
  std::string text = read_prose(story, player.variables());
  context.console.note(fmt::format("{}: {}.", name, text));
  return text;
}

void DrillRun::start_program(ProgramPlan plan, const std::vector<std::string>& arguments) {
  plan.words = options.words;
  plan.values.insert({{"bootstrap", context.snapshot().bootstrap()}, {"topic", kDrillTopic}});
  plan.separates_errors = true;
  plan.is_lab_throwaway = context.throwaway;
  append_unless_placed(plan.words, arguments);
  program.emplace(context.folder, plan);
}

void DrillRun::read_values() {
  for (const std::string& line : program->output().take_lines()) count_line(trim(line));
  has_lost_lines_ = has_lost_lines_ || program->output().has_lost_lines();
}

void DrillRun::read_output() {
  read_values();
  for (const std::string& line : program->errors().take_lines()) {
    context.console.note(last_lines(line, 1));
    keep_error_line(record.errors, line);
  }
}

void DrillRun::count_line(std::string_view line) {
  for (DrillValue* const value : all_values()) {
    if (line == value->text) {
      ++value->prints;
      if (value->is_old) value->is_repeated_when_old = true;
      return;
    }
    if (!wrapped_print_ && line.find(value->text) != std::string::npos) {
      wrapped_print_ = describe_wrapping(line, value->text);
    }
  }
  if (record.stray.empty()) record.stray = line;
}

std::optional<std::string> DrillRun::problem_of_printing() {
  if (!wrapped_print_ || std::ranges::any_of(all_values(), &DrillValue::prints))
    return std::nullopt;
  return complaint_about_form(*wrapped_print_);
}

std::string DrillRun::complaint_about_form(const std::string& how) const {
  return fmt::format("It printed {}. Print each value on a line of its own, with nothing else.",
                     how);
}

bool DrillRun::await(std::string what, Duration timeout, const std::function<bool()>& done) {
  (void)context.wait_until({std::move(what), timeout, false, kDrillPoll}, [&] {
    const bool ended = program->exit_status().has_value();
    look();
    return ended || done();
  });
  return done();
}

// A value has a random part, so that none can be printed before it is given.
DrillValue DrillRun::new_value() {
  return {fmt::format("v{}-{:06x}", ++values_made_, random_() % 0x1000000)};
}

std::vector<DrillValue>& DrillRun::add_phase(DrillPhase phase) {
  for (int i = 0; i < kValuesPerPhase; ++i) phase.values.push_back(new_value());
  return record.phases.emplace_back(std::move(phase)).values;
}

std::vector<DrillValue*> DrillRun::all_values() {
  std::vector<DrillValue*> values;
  for (DrillPhase& phase : record.phases) {
    for (DrillValue& value : phase.values) values.push_back(&value);
  }
  return values;
}

}  // namespace brokerlab::lab
