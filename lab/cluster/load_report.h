// What a running load says of itself. Its process posts this in a small file, so that showing it
// does not mean reading a whole night's ledger.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

struct LoadReport {
  std::string topic;
  std::int64_t rate = 0;
  std::int64_t acks = -1;
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::int64_t read = 0;
  std::int64_t wait_us = 0;       // The longest that a write has waited since the last report.
  std::int64_t reached_size = 0;  // Its --max-size, if that is what has ended it.
  bool operator==(const LoadReport&) const = default;
};

[[nodiscard]] std::vector<LoadReport> running_loads(const Lab& lab);
[[nodiscard]] std::vector<LoadReport> running_loads(Context& context);
[[nodiscard]] Output show_load(const LoadReport& load);  // One line.
void refuse_second_load(Context& context, const std::string& topic);
[[nodiscard]] Event load_start_event(const LoadReport& load);
[[nodiscard]] Output report_stopped_loads(
    Context& context, const std::vector<LoadReport>& loads);  // And journals it.

// Loads that have ended by themselves, until `load stop` or the next `load start` on their topic.
[[nodiscard]] std::vector<LoadReport> loads_at_size_limit(const Lab& lab);
[[nodiscard]] std::string tell_size_limit(const LoadReport& load);

void post_load_report(const Lab& lab, const LoadReport& load);
[[nodiscard]] std::optional<LoadReport> read_load_report(const Lab& lab, const std::string& topic);

// The name of its background process, and the start of the paths of its files.
[[nodiscard]] std::string load_name(const std::string& topic);
[[nodiscard]] std::string load_path(const Lab& lab, const std::string& topic);

}  // namespace brokerlab::lab
