// Recipes for topics, settings, elections, groups and znodes.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/actions/recipes/recipe.h"
#include "lab/actions/recipes/shell.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// Except when it creates one, kafka-topics.sh reads a topic's name as a regular expression.
std::string exact_topic_option(const Recipe& recipe) {
  if (!recipe.arguments.has("TOPIC")) return "";
  std::string pattern;
  for (const char letter : recipe.arguments.text("TOPIC")) {
    pattern += letter == '.' ? "\\." : std::string(1, letter);
  }
  return " --topic " + shell_word(pattern);
}

// `present` are the keys that the topic or broker has now. The tool refuses to delete any other.
void write_config(Recipe& recipe, const std::string& owner, Properties changes,
                  const std::set<std::string>& present) {
  const std::string command = recipe.tool("configs") + " " + owner;
  if (!recipe.arguments.has("SETTING") && !recipe.arguments.has("--delete")) {
    return recipe.run(command + " --describe --all");
  }
  drop_lab_settings(recipe, changes);
  std::vector<std::string> deleted;
  for (const std::string& typed : recipe.arguments.all("--delete")) {
    const std::string key = lower_case(typed);
    if (present.contains(key)) {
      deleted.push_back(key);
    } else {
      recipe.note(fmt::format("There is no {} to delete.", key));
    }
  }
  if (changes.empty() && deleted.empty()) return;
  recipe.run(command + " --alter" + add_config_option(changes) +
             (deleted.empty() ? "" : " --delete-config " + shell_word(join(deleted, ","))));
}

void write_election(Recipe& recipe, const char* type) {
  std::string which = "--all-topic-partitions";
  if (recipe.arguments.has("PARTITION")) {
    const auto [topic, index] = parse_partition(recipe.arguments.text("PARTITION"));
    which = fmt::format("--topic {} --partition {}", shell_word(topic), index);
  }
  recipe.run(fmt::format("{} --election-type {} {}", recipe.tool("leader-election"), type, which));
}

}  // namespace

std::string add_config_option(const Properties& settings) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : settings) {
    const bool needs_brackets = value.find_first_of(",=") != std::string::npos;
    parts.push_back(needs_brackets ? fmt::format("{}=[{}]", key, value)
                                   : fmt::format("{}={}", key, value));
  }
  return parts.empty() ? "" : " --add-config " + shell_word(join(parts, ","));
}

void write_topic_create(Recipe& recipe) {
  std::string command = recipe.tool("topics") + " --create --topic " + recipe.word("TOPIC");
  command += recipe.arguments.has("--assignment")
                 ? recipe.option("--replica-assignment", "--assignment")
                 : fmt::format(" --partitions {} --replication-factor {}",
                               recipe.word("--partitions"), recipe.word("--replication-factor"));
  Properties settings = parse_settings(recipe.arguments.all("--config"));
  drop_lab_settings(recipe, settings);
  for (const auto& [key, value] : settings)
    command += " --config " + shell_word(fmt::format("{}={}", key, value));
  recipe.run(command);
}

void write_topic_describe(Recipe& recipe) {
  std::string command = recipe.tool("topics") + " --describe" + exact_topic_option(recipe);
  if (recipe.arguments.has("--under-replicated")) command += " --under-replicated-partitions";
  if (recipe.arguments.has("--offline")) command += " --unavailable-partitions";
  if (recipe.arguments.has("--under-min-isr")) command += " --under-min-isr-partitions";
  recipe.run(command);
}

void write_topic_list(Recipe& recipe) { recipe.run(recipe.tool("topics") + " --list"); }

void write_topic_delete(Recipe& recipe) {
  recipe.run(recipe.tool("topics") + " --delete" + exact_topic_option(recipe));
}

void write_topic_alter(Recipe& recipe) {
  recipe.run(recipe.tool("topics") + " --alter" + exact_topic_option(recipe) +
             recipe.option("--partitions", "--partitions"));
}

void write_topic_config(Recipe& recipe) {
  std::set<std::string> present;
  for (const auto& [key, value] : recipe.before.topic(recipe.arguments.text("TOPIC")).settings)
    present.insert(key);
  write_config(recipe, "--topic " + recipe.word("TOPIC"),
               parse_settings(recipe.arguments.all("SETTING")), present);
}

void write_broker_config(Recipe& recipe) {
  const Arguments& arguments = recipe.arguments;
  const std::string owner =
      selects_all(arguments.all("BROKER"))
          ? "--broker-defaults"
          : fmt::format("--broker {}", select_broker(recipe.before, arguments.text("BROKER")).id);
  Properties changes = parse_settings(arguments.all("SETTING"));
  if (changes.erase("auto.leader.rebalance.enable") > 0) {
    recipe.note("Kafka reads auto.leader.rebalance.enable only when a broker starts.");
  }
  std::set<std::string>& present = recipe.real.broker_settings[owner];
  write_config(recipe, owner, changes, present);
  if (recipe.fails) return;
  for (const auto& [key, value] : changes) {
    if (!key.starts_with("lab.")) present.insert(key);
  }
  for (const std::string& key : arguments.all("--delete")) present.erase(lower_case(key));
}

void write_preferred_election(Recipe& recipe) { write_election(recipe, "preferred"); }
void write_unclean_election(Recipe& recipe) { write_election(recipe, "unclean"); }

void write_group_list(Recipe& recipe) { recipe.run(recipe.tool("consumer-groups") + " --list"); }

void write_group_describe(Recipe& recipe) {
  recipe.run(recipe.tool("consumer-groups") + " --describe --group " + recipe.word("GROUP"));
}

void write_registry_ls(Recipe& recipe) {
  if (!recipe.settings.is_kraft()) recipe.run(zookeeper_shell("ls " + recipe.word("PATH")));
}
void write_registry_get(Recipe& recipe) {
  if (!recipe.settings.is_kraft()) recipe.run(zookeeper_shell("get " + recipe.word("PATH")));
}

void write_registry_create(Recipe& recipe) {
  const Arguments& arguments = recipe.arguments;
  const std::string& path = arguments.text("PATH");
  // A parent may exist already.
  for (auto end = path.find('/', 1); arguments.has("--parents") && end != path.npos;
       end = path.find('/', end + 1))
    recipe.run(zookeeper_shell("create " + shell_word(path.substr(0, end))) + " || true");
  recipe.run(zookeeper_shell(
      fmt::format("create {}{}{}", arguments.has("--sequential") ? "-s " : "", recipe.word("PATH"),
                  arguments.has("DATA") ? " " + recipe.word("DATA") : "")));
}

void write_registry_set(Recipe& recipe) {
  recipe.run(zookeeper_shell(fmt::format("set{} {} {}", recipe.option("-v", "--version"),
                                         recipe.word("PATH"), recipe.word("DATA"))));
}

void write_registry_delete(Recipe& recipe) {
  recipe.run(zookeeper_shell(
      fmt::format("{}{} {}", recipe.arguments.has("--recursive") ? "deleteall" : "delete",
                  recipe.option("-v", "--version"), recipe.word("PATH"))));
}

}  // namespace brokerlab::lab
