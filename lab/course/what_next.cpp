#include "lab/course/what_next.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/course/attempt.h"
#include "lab/course/course.h"
#include "lab/course/review.h"

namespace brokerlab::lab {
namespace {

struct NextStep {
  std::string command;  // Without the word "ctl".
  std::string purpose;
};

struct StepGroup {
  std::string situation;
  std::vector<NextStep> steps;
};

StepGroup steps_in_course(Console& console) {
  Course course;
  try {
    course = course_in_use();
  } catch (const BadUsage&) {
    return {"Your course cannot be read.",
            {{"course", "See why"}, {"course use built-in", "Go back to the built-in course"}}};
  }
  std::map<std::string, CourseStage> progress = read_progress(console);
  const auto finished = std::ranges::count_if(course.items, [&](const CourseItem& item) {
    return progress[item.script.name] >= CourseStage::kHelped;
  });
  const std::string name =
      course.folder.empty()
          ? "The course"
          : "The course " + in_quotes(course.folder.substr(course.folder.rfind('/') + 1));
  StepGroup group{
      fmt::format("{}: you have finished {} of {}.", name, finished, course.items.size())};
  if (finished == 0) group.situation = name + ": if you are new here, begin with this.";
  if (const CourseItem* const next = course.next(progress)) {
    group.steps.push_back(
        {"course next", fmt::format("{}: {}", capitalized(next->kind()), next->heading.title)});
  }
  if (!review_offer(console).empty())
    group.steps.push_back({"course review", "Try your wrong predictions again"});
  group.steps.push_back({"course", "List the lessons and challenges"});
  return group;
}

StepGroup steps_in_challenge(const Attempt& attempt) {
  return {"You are in a challenge: " + attempt.challenge.heading.title,
          {{"course show", "Read again what it asks"},
           {"status", "Look at the cluster"},
           {"course hint", "Get a hint"},
           {"course check", "Check your work"},
           {"down", "Leave the challenge"}}};
}

// What would bring the cluster back to health.
std::vector<NextStep> steps_of_repair(const Snapshot& cluster) {
  std::vector<NextStep> steps;
  if (cluster.frozen) steps.push_back({"thaw", "Let the lab's frozen clock run again"});
  const std::vector<const BrokerStatus*> nodes = cluster.nodes();
  const auto stopped = std::ranges::find(nodes, ProcessState::kStopped, &BrokerStatus::state);
  if (stopped != nodes.end() && !(*stopped)->started_by_hand()) {
    steps.push_back({fmt::format("start {}", raw((*stopped)->id)),
                     fmt::format("Start {}, which is down", cluster.name((*stopped)->id))});
  }
  const auto paused = std::ranges::find(nodes, ProcessState::kPaused, &BrokerStatus::state);
  if (paused != nodes.end()) {
    steps.push_back({fmt::format("resume {}", raw((*paused)->id)),
                     fmt::format("Let {} go on, which is paused", cluster.name((*paused)->id))});
  }
  if (cluster.faults.outage || !cluster.faults.faults.empty()) {
    steps.push_back({"heal", "Remove the faults of the network and the disks"});
  }
  return steps;
}

std::vector<NextStep> steps_to_try(const Snapshot& cluster) {
  constexpr std::size_t kTopicNameShownMax = 16;  // A longer name would not fit its line.
  std::string topic;
  for (const auto& [name, status] : cluster.topics) {
    if (name.starts_with("__")) continue;
    if (name.size() > kTopicNameShownMax || name.starts_with('-')) {
      topic = name;
      continue;
    }
    return {{"produce " + name + " hello", "Write a record"},
            {"consume " + name, "Read the records"},
            {"kill leader:" + name + "-0", "Crash the broker that leads"}};
  }
  if (!topic.empty()) return {{"topic list", "List the topics"}};
  return {{"topic create orders", "Create a topic, which holds records"}};
}

StepGroup steps_in_lab(Context& context) {
  if (!context.has_lab())
    return {"You have no cluster of your own.", {{"up", "Start three brokers"}}};
  const Snapshot cluster = context.snapshot();
  const auto runs = [](const BrokerStatus* node) { return node->state != ProcessState::kStopped; };
  if (std::ranges::none_of(cluster.nodes(), runs)) {
    return {"Your cluster is stopped.", {{"up", "Start it again, with its data"}}};
  }
  StepGroup group{
      fmt::format("Your cluster is up. It has {}.", counted(std::ssize(cluster.brokers), "broker")),
      steps_of_repair(cluster)};
  if (group.steps.empty()) group.steps = steps_to_try(cluster);
  group.steps.insert(group.steps.begin(), {"status", "Look at it"});
  group.steps.push_back({"down", "Stop it, and keep its data"});
  return group;
}

std::vector<StepGroup> groups_of_steps(Context& context) {
  StepGroup lab;
  try {
    if (const std::optional<Attempt> attempt = read_attempt(context); attempt && attempt->open) {
      return {steps_in_challenge(*attempt)};
    }
    lab = steps_in_lab(context);
  } catch (const std::runtime_error&) {
    lab = {"Your cluster cannot be read.",
           {{"status", "See why"}, {"doctor", "Check this machine"}}};
  }
  return {steps_in_course(context.console), lab};
}

std::string cut_to_one_line(const std::string& text) {
  std::string line = printable(text);
  if (shown_width(line) <= kLineWidth) return line;
  return std::string(start_that_fits(line, kLineWidth - 3)) + "...";
}

}  // namespace

Output what_next(Context& context) {
  std::vector<StepGroup> groups = groups_of_steps(context);
  groups.push_back({"More:",
                    {{"help", "List all commands"},
                     {"glossary", "Look up a word, such as ISR"},
                     {"kill --help", "Read about one command, here `kill`"}}});
  std::size_t column = 0;
  for (const StepGroup& group : groups) {
    for (const NextStep& step : group.steps) column = std::max(column, step.command.size());
  }
  std::string text = "Brokerlab runs a small Kafka cluster. You break it, and see what it does.";
  std::vector<std::string> commands;
  for (const StepGroup& group : groups) {
    text += "\n\n" + context.console.styled(Style::kStrong, cut_to_one_line(group.situation));
    for (const auto& [command, purpose] : group.steps) {
      text += "\n" + cut_to_one_line(fmt::format("  ctl {:<{}}   {}", command, column, purpose));
      commands.push_back("ctl " + command);
    }
  }
  if (context.folder_chosen) text += "\n\nGive each command the same --lab.";
  return {text, Json::object({{"next", commands}})};
}

}  // namespace brokerlab::lab
