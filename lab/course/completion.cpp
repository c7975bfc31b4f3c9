#include "lab/course/completion.h"

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/fact.h"
#include "lab/cluster/selectors.h"
#include "lab/command/advice/phrases.h"
#include "lab/command/help.h"
#include "lab/command/parser.h"
#include "lab/command/vocabulary.h"
#include "lab/course/course.h"
#include "lab/script/script.h"

namespace brokerlab::lab {
namespace {

using Typed = std::vector<std::string>;

class Candidates {
 public:
  Candidates(const Snapshot& cluster, std::string typed)
      : cluster_(cluster), typed_(std::move(typed)) {}

  void add(const std::string& word) {
    if (lower_case(word).starts_with(lower_case(typed_)) && printable(word) == word)
      found_.insert(word);
  }

  // `before` holds the words in front of the one to complete.
  void add_for_line(const Typed& before) {
    const std::string first = before.empty() ? "" : lower_case(before[0]);
    for (const CommandGroup& group : command_groups()) {
      for (const Command& command : group.commands) {
        if (command.use == Command::Use::kInternal) continue;
        const auto words = split(command.words, ' ');
        if (before.size() < words.size()) {
          if (before.empty() || first == words[0]) add(std::string(words[before.size()]));
        } else if (first == words[0] && (words.size() == 1 || lower_case(before[1]) == words[1])) {
          add_for_command(command, {before.begin() + std::ssize(words), before.end()});
        }
      }
    }
  }

  [[nodiscard]] std::vector<std::string> sorted() const { return {found_.begin(), found_.end()}; }

 private:
  void add_for_command(const Command& command, const Typed& before) {
    std::vector<OptionSyntax> options = options_of(command);
    options.insert(options.end(), common_options().begin(), common_options().end());
    const SortedWords sorted = sort_words(before, options);
    if (sorted.option_without_value) {
      const auto option =
          std::ranges::find(command.parameters, *sorted.option_without_value, &Parameter::name);
      if (option != command.parameters.end()) add_values(*option);
      return;
    }
    std::size_t arguments = sorted.arguments.size() - sorted.unknown_options.size();
    if (command.words == "course" && arguments == 1 &&
        is_one_of(sorted.arguments[0], "start|export|review")) {
      add_course_items(true);
    }
    for (const Parameter& parameter : command.parameters) {
      if (typed_.starts_with('-')) {
        if (is_option(parameter)) add(parameter.name);
      } else if (!is_option(parameter) && (repeats(parameter) || arguments-- == 0)) {
        if (command.words != "topic create") add_values(parameter);
        return;
      }
    }
    if (typed_.starts_with('-')) {
      add("--help");
      add("--json");
    }
  }

  void add_values(const Parameter& parameter) {
    const std::string& kind = parameter.type.placeholder;
    if (kind == "BROKER") add_brokers();
    if (kind == "TOPIC") add_topics("");
    if (kind == "TOPIC-P") add_partitions("");
    if (kind == "FACT") add_facts();
    if (kind == "SCRIPT") add_course_items(false);
    const std::string choices = kind == "OP" ? "==|!=|has|lacks|is|not|above|below" : kind;
    if (choices.find('|') == std::string::npos) return;
    for (const std::string_view choice : split(choices, '|')) add(std::string(choice));
  }

  void add_course_items(bool with_challenges) {
    try {
      for (const CourseItem& item : course_in_use().items) {
        if (with_challenges || !is_challenge(item.script)) add(item.name);
      }
    } catch (const BadUsage&) {
      // The command itself will say why the course cannot be read.
    }
  }

  // What follows a colon is offered only once that is typed, or the list would fill the screen.
  bool is_past(const std::string& start) {
    if (lower_case(typed_).starts_with(start)) return true;
    add(start);
    return false;
  }

  void add_ids(const std::string& start) {
    for (const BrokerStatus* const node : cluster_.nodes())
      add(start + std::to_string(raw(node->id)));
  }

  void add_topics(const std::string& start, const std::string& end = "") {
    for (const auto& [name, topic] : cluster_.topics) {
      if (!name.starts_with("__") || typed_.find('_') != std::string::npos)
        add(std::string(start).append(name).append(end));
    }
  }

  void add_partitions(const std::string& start) {
    for (const auto& [name, topic] : cluster_.topics) {
      if (name.starts_with("__") && typed_.find('_') == std::string::npos) continue;
      for (const PartitionStatus& each : topic.partitions) add(start + to_string(each.partition));
    }
  }

  void add_brokers() {
    add_ids("");
    add("all");
    add("controller");
    if (cluster_.is_kraft()) add("controllers");
    (void)is_past("coordinator:");
    if (is_past("leader:")) add_partitions("leader:");
    if (is_past("follower:")) add_partitions("follower:");
    for (const BrokerStatus& broker : cluster_.brokers) {
      if (broker.rack) add("rack:" + *broker.rack);
    }
  }

  void add_facts() {
    using Kind = Subject::Kind;
    for (const FactDefinition& fact : fact_definitions()) {
      const std::string start = fact.name + ":";
      if (fact.subject == Kind::kNone) add(fact.name);
      if (fact.subject == Kind::kNone || !is_past(start)) continue;
      if (fact.subject == Kind::kTopic) add_topics(start);
      if (fact.subject == Kind::kTopicAndKey) add_topics(start, ":");
      if (fact.subject == Kind::kBroker) add_ids(start);
      if (fact.subject == Kind::kPartition || fact.subject == Kind::kPartitionOrBelief)
        add_partitions(start);
    }
  }

  const Snapshot& cluster_;
  std::string typed_;
  std::set<std::string> found_;
};

}  // namespace

std::vector<std::string> completions(const std::string& line, const Snapshot& cluster,
                                     const std::vector<std::string>& other_words) {
  const std::size_t last = line.find_last_of(" \t") + 1;
  Typed before;
  for (const std::string_view word : split(std::string_view(line).substr(0, last), ' ')) {
    const std::string lowered = lower_case(word);
    const bool leads_in =
        lowered == "ctl" || lowered == "fails" || lowered == "try" || lowered == "help";
    if (!word.empty() && !(before.empty() && leads_in)) before.emplace_back(word);
  }
  const bool after_let = before.size() >= 3 && lower_case(before[0]) == "let";
  if (after_let) before.erase(before.begin(), before.begin() + 3);
  Candidates candidates(cluster, line.substr(last));
  if (after_let && before.empty()) {
    candidates.add("get");
    candidates.add("pick");
    return candidates.sorted();
  }
  if (before.empty()) {
    for (const std::string& word : other_words) candidates.add(word);
  }
  candidates.add_for_line(before);
  return candidates.sorted();
}

}  // namespace brokerlab::lab
