// How each of ctl's commands is done on a real cluster, with the tools of Kafka 3.9 and Linux.
#pragma once
#include <functional>
#include <memory>
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/parser.h"

namespace brokerlab::lab {

struct RealCluster;

// Follows the commands of one script, since a recipe depends on those before it.
class Recipes {
 public:
  Recipes();
  ~Recipes();

  // Calls `run`, and returns the lines of shell that do the same on Kafka. They are "" for a
  // command that only looks at the lab, such as `expect`. `run` returns false if it was refused.
  [[nodiscard]] std::string follow(Context& context, const Invocation& invocation,
                                   const std::function<bool()>& run);

 private:
  std::unique_ptr<RealCluster> real_;
};

}  // namespace brokerlab::lab
