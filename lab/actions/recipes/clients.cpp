// Recipes for producers and consumers.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/recipes/recipe.h"
#include "lab/actions/recipes/shell.h"
#include "lab/cluster/selectors.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

std::int64_t timeout_ms(const Recipe& recipe) {
  const Duration timeout =
      parse_duration(recipe.arguments.text("--timeout"), recipe.settings.units());
  // The range that clients accept.
  return std::clamp<std::int64_t>(timeout / Milliseconds{1}, 10, 900'000);
}

// Kafka's tools have defaults of their own, so we set every option explicitly.
Properties writer_settings(const Recipe& recipe) {
  const Arguments& arguments = recipe.arguments;
  std::string retries = arguments.has("--retries") ? arguments.text("--retries") : "2147483647";
  if (arguments.has("--to")) retries = "0";
  return {{"acks", arguments.text("--acks")},
          {"enable.idempotence", arguments.text("--idempotence") == "on" ? "true" : "false"},
          {"retries", retries},
          {"request.timeout.ms", std::to_string(timeout_ms(recipe))},
          {"delivery.timeout.ms", std::to_string(timeout_ms(recipe))},
          {"linger.ms", "0"}};
}

std::string print_values(const Arguments& arguments) {
  std::string values;
  for (const std::string& value : arguments.all("VALUE")) values += " " + shell_word(value);
  const std::int64_t count = arguments.has("--count") ? arguments.integer("--count") : 0;
  if (values.empty()) return fmt::format("seq {}", count);
  const std::string print = "printf '%s\\n'" + values;
  return count == 0 ? print : fmt::format("while {}; do :; done | head -n {}", print, count);
}

std::optional<std::int32_t> partition_to_write(const Recipe& recipe) {
  const Arguments& arguments = recipe.arguments;
  if (arguments.has("--partition")) return arguments.integer("--partition");
  if (!arguments.has("--key")) return arguments.has("--to") ? std::optional(0) : std::nullopt;
  // Kafka's Java client would hash the key in another way.
  return partition_of_key(arguments.text("--key"),
                          recipe.before.topic(arguments.text("TOPIC")).partitions.size());
}

std::string console_consumer(const Recipe& recipe, const std::string& bootstrap) {
  return fmt::format(
      "kafka-console-consumer.sh --bootstrap-server {} --topic {} --from-beginning{}{}{}",
      bootstrap, recipe.word("TOPIC"), recipe.option("--partition", "--partition"),
      recipe.option("--group", "--group"), recipe.option("--isolation-level", "--isolation"));
}

// kcat makes one transaction of all its input, and commits it at the end.
void write_transaction(Recipe& recipe) {
  const Arguments& arguments = recipe.arguments;
  if (arguments.text("--end") != "commit" || arguments.text("--producer") != "new") {
    return recipe.note(
        "Kafka's tools have no counterpart to this. It takes a program of your own, whose producer "
        "has a transactional.id.");
  }
  const std::optional<std::int32_t> partition = partition_to_write(recipe);
  recipe.note("Kafka's console producer cannot use a transaction, and kcat can.");
  recipe.run(fmt::format(
      "{} | kcat -P -b {} -t {}{}{} -X transactional.id={} -X transaction.timeout.ms={}",
      print_values(arguments), recipe.bootstrap(), recipe.word("TOPIC"),
      partition ? fmt::format(" -p {}", *partition) : "", recipe.option("-k", "--key"),
      recipe.word("--transactional-id"),
      parse_duration(arguments.text("--transaction-timeout"), recipe.settings.units()) /
          Milliseconds{1}));
}

std::string load_stem(const char* role, const std::string& topic) {
  return shell_word(fmt::format("{}-{}", role, topic));
}

}  // namespace

void write_metadata(Recipe& recipe) {
  recipe.run("kcat -L -b " + recipe.bootstrap() + recipe.option("-t", "TOPIC"));
}

void write_produce(Recipe& recipe) {
  const Arguments& arguments = recipe.arguments;
  if (arguments.has("--transactional-id")) return write_transaction(recipe);
  const std::optional<std::int32_t> partition = partition_to_write(recipe);
  std::string bootstrap = recipe.bootstrap();
  if (arguments.has("--to")) {
    const BrokerId to = select_broker(recipe.before, arguments.text("--to")).id;
    if (!contains(recipe.before.claimants({arguments.text("TOPIC"), partition.value_or(0)}), to)) {
      return recipe.note("Kafka has no counterpart to this: its clients write only to a leader.");
    }
    bootstrap = recipe.address(to);
  }
  const bool is_kcat =
      partition && (arguments.has("--partition") || arguments.has("--key") ||
                    recipe.before.topic(arguments.text("TOPIC")).partitions.size() > 1);
  std::string command =
      is_kcat ? fmt::format("kcat -P -b {} -t {} -p {}{}", bootstrap, recipe.word("TOPIC"),
                            *partition, recipe.option("-k", "--key"))
              : fmt::format("kafka-console-producer.sh --bootstrap-server {} --topic {}", bootstrap,
                            recipe.word("TOPIC"));
  for (const auto& [key, value] : writer_settings(recipe)) {
    command += fmt::format(" {} {}={}", is_kcat ? "-X" : "--producer-property", key, value);
  }
  if (is_kcat) recipe.note("Kafka's console producer cannot choose a partition, and kcat can.");
  recipe.run(print_values(arguments) + " | " + command);
}

void write_consume(Recipe& recipe) {
  constexpr std::int64_t kJoinMs = 10'000;  // A new group needs a few seconds for its first record.
  recipe.note("It ends with a TimeoutException once nothing more comes.");
  recipe.run(fmt::format("{} --timeout-ms {}", console_consumer(recipe, recipe.bootstrap()),
                         std::max(timeout_ms(recipe), kJoinMs)));
}

void write_transaction_list(Recipe& recipe) {
  recipe.run(fmt::format("kafka-transactions.sh --bootstrap-server {} list", recipe.bootstrap()));
}

void write_load_start(Recipe& recipe) {
  if (recipe.fails) return;
  const std::string& topic = recipe.arguments.text("TOPIC");
  const std::string writer = load_stem("producer", topic);
  recipe.note("Unlike the lab's load, this one does not stop at any size.");
  if (recipe.arguments.has("--transactional-id"))
    recipe.note("Kafka's verifiable producer cannot use transactions, so this one writes without.");
  recipe.run(write_properties(writer_settings(recipe), writer + ".properties"));
  recipe.run(in_background(
      fmt::format("kafka-verifiable-producer.sh --bootstrap-server {} --topic={} --throughput {} "
                  "--producer.config {}.properties",
                  recipe.bootstrap(), recipe.word("TOPIC"), recipe.word("--rate"), writer),
      writer));
  recipe.run(
      in_background(console_consumer(recipe, recipe.bootstrap()), load_stem("consumer", topic)));
  recipe.real.loads.insert(topic);
}

void write_load_stop(Recipe& recipe) {
  for (const std::string& topic : std::set(recipe.real.loads)) {
    if (recipe.arguments.has("TOPIC") && recipe.arguments.text("TOPIC") != topic) continue;
    recipe.real.loads.erase(topic);
    for (const char* role : {"producer", "consumer"}) {
      recipe.run(send_signal("TERM", load_stem(role, topic)));
      recipe.run(await_exit(load_stem(role, topic)));
    }
  }
}

}  // namespace brokerlab::lab
