#include "lab/script/observation.h"

#include <fmt/core.h>

#include "lab/cluster/pending.h"
#include "lab/command/table.h"
#include "lab/explain/facts/query.h"

namespace brokerlab::lab {

Output observe(Context& context) {
  await_prompt_changes(context);
  const Snapshot cluster = context.snapshot();
  std::vector<std::string> lines;
  Json::Fields fields;
  const auto add_line = [&](const std::vector<std::string>& facts) {
    std::string& line = lines.emplace_back(" ");
    for (const std::string& fact : facts) {
      const Answer answer = answer_query(context, cluster, parse_query(fact));
      line += fmt::format(" {}={}", fact, answer_text(answer));
      fields.emplace_back(fact, answer_json(answer));
    }
    line = context.console.styled(Style::kFaint, line);
  };
  // How many epochs an election of the quorum takes is a matter of chance.
  add_line({"live", "controller", cluster.is_kraft() ? "fenced" : "controller-epoch"});
  for (const auto& [name, topic] : cluster.topics) {
    if (name.starts_with("__")) continue;  // The controller places internal topics at random.
    for (const PartitionStatus& status : topic.partitions) {
      const std::string id = to_string(status.partition);
      std::vector<std::string> facts = {"leader:" + id, "epoch:" + id, "isr:" + id,
                                        "replicas:" + id};
      if (cluster.is_kraft()) facts.push_back("elr:" + id);
      add_line(facts);
    }
    add_line({"lost:" + name});
  }
  return {join(lines, "\n"), Json::object(fields)};
}

}  // namespace brokerlab::lab
