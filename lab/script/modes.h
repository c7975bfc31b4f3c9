// Which mode a script is played in: with ZooKeeper, or with KRaft.
#pragma once
#include <optional>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

// The modes in which a lesson or a challenge has a meaning. The first is its usual one.
[[nodiscard]] std::vector<ClusterMode> modes_of(const Heading& heading);

// Nothing if there is no lab, or if its settings cannot be read.
[[nodiscard]] std::optional<ClusterMode> mode_of_lab(const Context& context);

struct ModeSources {
  std::optional<ClusterMode> chosen;  // By --mode, or by --with mode=...
  std::optional<ClusterMode> of_lab;  // The mode of the existing lab in which it will be played.
};

// The first of these that names a mode: the sources, the script's heading, and its first `up`. It
// is ZooKeeper mode if none does. Throws BadUsage if the two sources differ, or if the heading does
// not allow the mode.
[[nodiscard]] ClusterMode starting_mode(const Script& script, const Variables& pinned,
                                        ModeSources sources);

// The option --mode of the commands that play scripts.
[[nodiscard]] Parameter mode_option(std::string summary);
[[nodiscard]] std::optional<ClusterMode> chosen_mode(const Arguments& arguments);

}  // namespace brokerlab::lab
