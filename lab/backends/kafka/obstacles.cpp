#include "lab/backends/kafka/obstacles.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

struct Obstacle {
  std::string_view names;  // Of commands and of options of `run`, with commas between.
  std::string_view reason;
};

constexpr Obstacle kObstacles[] = {
    {"trap", "it strikes in the middle of a request, which only our own broker allows"},
    {"disk", "our broker's I/O layer makes that fault, and Kafka's has no such hook"},
    {"slow", "a firewall can drop packets, but not delay them"},
    {"powercut", "Kafka does not tell which of its bytes have been synced"},
    {"freeze,step,thaw,speed,--present,--from", "Kafka's clock cannot be stopped or hurried"},
    {"why,watch,web,record", "it needs the brokers' journals, and Kafka keeps none"},
    {"registry watch,registry sessions", "it reads the lab's own registry, and not ZooKeeper"},
    {"--keep,--lab", "Kafka runs in a network that ends with the script"},
};

[[noreturn]] void refuse_on_kafka(std::string_view what, std::string_view reason) {
  throw BadUsage(fmt::format("`{}` cannot be used with --kafka: {}.", printable(what), reason));
}

void refuse_obstacles(const std::function<bool(const std::string& name)>& is_used) {
  for (const auto& [names, reason] : kObstacles) {
    for (const std::string_view name : split(names, ',')) {
      if (is_used(std::string(name))) refuse_on_kafka(name, reason);
    }
  }
}

void check_command_for_kafka(const Invocation& invocation) {
  refuse_obstacles([&](const std::string& name) { return name == invocation.command->words; });
  for (const char* const parameter : {"--set", "SETTING"}) {
    for (const std::string& setting : invocation.arguments.all(parameter)) {
      if (!lower_case(setting).starts_with("lab.")) continue;
      refuse_on_kafka(split(setting, '=').front(), "Kafka has no such setting");
    }
  }
}

}  // namespace

void check_run_on_kafka(const Context& context, const Arguments& options, const Script& script,
                        const std::vector<Variables>& variants) {
  refuse_obstacles([&](const std::string& name) {
    return name == "--lab" ? context.folder_chosen : options.has(name);
  });
  for (const Variables& variant : variants) {
    ScriptChecker checker(variant);
    for (const SourceLine& line : script.lines) {
      at_line(script.name, line.number, [&] {
        const Step step = parse_step(line.text, checker.variables());
        if (step.invocation.command != nullptr) check_command_for_kafka(step.invocation);
        checker.check(line.text);
      });
    }
  }
}

}  // namespace brokerlab::lab
