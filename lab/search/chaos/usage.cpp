#include "lab/search/chaos/usage.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

using Samples = std::span<const UsageSample>;

Samples longest_life(Samples samples) {
  Samples longest = samples.first(1);
  for (std::size_t first = 0, last = 0; last < samples.size(); ++last) {
    if (samples[last].pid != samples[first].pid) first = last;
    if (samples[last].faults - samples[first].faults >= longest.back().faults - longest[0].faults) {
      longest = samples.subspan(first, last - first + 1);
    }
  }
  return longest;
}

Row usage_row(BrokerId id, Samples samples) {
  const Samples life = longest_life(samples);
  const auto peak = [&](auto field) { return std::ranges::max(samples, {}, field).*field; };
  return {to_string(BrokerList{id}), counted(life.back().faults - life[0].faults, "fault"),
          fmt::format("{} to {}, peak {}", format_size(life[0].resident_bytes),
                      format_size(life.back().resident_bytes),
                      format_size(peak(&UsageSample::resident_bytes))),
          fmt::format("{} to {}, peak {}", life[0].descriptors, life.back().descriptors,
                      peak(&UsageSample::descriptors))};
}

}  // namespace

void sample_usage(const Snapshot& cluster, std::int64_t faults, UsageHistory& history) {
  for (const BrokerStatus* node : cluster.nodes()) {
    const BrokerStatus& broker = *node;
    if (!broker.process) continue;
    const std::string folder = fmt::format("/proc/{}", broker.process->pid);
    // In pages: all that is mapped, what is resident, and what of that is backed by a file.
    const std::string text = read_file(folder + "/statm").value_or("");
    const auto pages = split(text, ' ');
    if (pages.size() < 3) continue;
    const auto bytes = [&](std::size_t field) {
      return parse_integer(pages[field]).value_or(0) * ::sysconf(_SC_PAGESIZE);
    };
    history[broker.id].push_back({faults, broker.process->pid, bytes(1), bytes(1) - bytes(2),
                                  std::ssize(list_folder(folder + "/fd"))});
  }
}

Output show_usage(const UsageHistory& history) {
  std::vector<Row> rows = {{"BROKER", "LONGEST LIFE", "MEMORY IN IT", "DESCRIPTORS IN IT"}};
  std::vector<Json> entries;
  for (const auto& [id, samples] : history) {
    rows.push_back(usage_row(id, samples));
    for (const UsageSample& sample : samples) {
      entries.push_back(Json::object({{"broker", id},
                                      {"faults", sample.faults},
                                      {"pid", sample.pid},
                                      {"resident_bytes", sample.resident_bytes},
                                      {"private_bytes", sample.private_bytes},
                                      {"descriptors", sample.descriptors}}));
    }
  }
  return {format_table(rows), Json::array(entries)};
}

}  // namespace brokerlab::lab
