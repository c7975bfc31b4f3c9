// What an `allow` line lets the student run.
//
//   allow stop kill start elect             these commands, with any arguments
//   allow produce t --acks all              only to that topic, and only with that option
//   allow stop start 2 3 without --set      only these brokers, and never that option
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/snapshot.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

struct Allowance {
  const Command* command = nullptr;
  // By parameter: the values among which the student chooses. "*" and "KEY=*" stand for any.
  std::map<std::string, std::vector<std::string>> pins;
  std::vector<std::string> barred;  // The options that may not be used.

  // Brokers are compared by id, so `leader:t-0` is as good as the broker that it names.
  [[nodiscard]] bool admits(const Snapshot& cluster, const Arguments& arguments) const;
};

// From the words after `allow`. Throws BadUsage.
[[nodiscard]] std::vector<Allowance> parse_allowances(const std::vector<std::string>& words);

}  // namespace brokerlab::lab
