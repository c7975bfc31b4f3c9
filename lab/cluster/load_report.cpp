#include "lab/cluster/load_report.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/workload.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

std::string describe_size_limit(const LoadReport& load) {
  return fmt::format(
      "The load on {0} stopped itself after {1}, because the topic's files had grown by {2} "
      "(--max-size). `ctl load start {0}` starts another.",
      load.topic, counted(load.sent, "write"), format_size(load.reached_size));
}

Output show_load(const LoadReport& load) {
  const std::int64_t pending = load.sent - load.acked - load.failed;
  const auto acks = static_cast<std::int16_t>(load.acks);
  return {fmt::format("{}, {}/s, {}: {} acknowledged, {} waiting, {} failed, {} read", load.topic,
                      load.rate, acks_name(acks), load.acked, pending, load.failed, load.read),
          Json::object({{"topic", load.topic},
                        {"rate", load.rate},
                        {"acks", load.acks},
                        {"sent", load.sent},
                        {"acked", load.acked},
                        {"pending", pending},
                        {"failed", load.failed},
                        {"read", load.read}})};
}

}  // namespace brokerlab::lab
