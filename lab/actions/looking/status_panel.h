// `status` in three narrow blocks, for a screen that has other things to show as well.
#pragma once
#include <string>

#include "lab/cluster/context.h"

namespace brokerlab::lab {

struct StatusPanel {
  std::string brokers;     // These two fit 38 columns, unless names or numbers are long.
  std::string partitions;  // It has two lines for each partition.
  std::string remarks;
};

[[nodiscard]] StatusPanel status_panel(Context& context, std::size_t remarks_width,
                                       std::size_t partitions_max);

// "running 12.3 s", or "FROZEN at 12.3 s".
[[nodiscard]] std::string clock_label(const Context& context);

}  // namespace brokerlab::lab
