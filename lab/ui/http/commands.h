// The commands that serve something over HTTP.
#pragma once
#include <string>

#include "lab/cluster/backend.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// Lessons get their labs from `make_real`. With --sim, the page and its lessons get theirs from
// `make_simulated`.
[[nodiscard]] Command web_command(const BackendMaker& make_real,
                                  const BackendMaker& make_simulated);
[[nodiscard]] Command replay_command();
[[nodiscard]] Output serve_metrics(Context& context, const std::string& selector, int port);

}  // namespace brokerlab::lab
