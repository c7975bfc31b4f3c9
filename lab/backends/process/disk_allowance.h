// Keeps a forgotten load from filling the disk. It watches how much the topic's logs, on all
// brokers together, and the topic's ledger have grown since the load began.
#pragma once
#include <cstdint>
#include <string>

#include "lab/cluster/context.h"

namespace brokerlab::lab {

class DiskAllowance {
 public:
  DiskAllowance(Context& context, std::string topic, std::int64_t bytes);

  // `writes` is how many the load has sent in all.
  [[nodiscard]] bool is_used_up(std::int64_t writes);

 private:
  [[nodiscard]] std::int64_t bytes_on_disk();

  Context& context_;
  std::string topic_;
  std::int64_t bytes_max_;
  std::int64_t next_look_at_ = 0;  // Counted in writes.
};

}  // namespace brokerlab::lab
