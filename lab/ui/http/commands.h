// The commands that serve something over HTTP.
#pragma once
#include <string>

#include "lab/cluster/backend.h"
#include "lab/command/command.h"
#include "lab/ui/page/page_session.h"

namespace brokerlab::lab {

// Lessons get their labs from `make_real`. With --sim, and for a link, `simulate` makes the run.
[[nodiscard]] Command web_command(const BackendMaker& make_real, const SimulatedRunMaker& simulate);
[[nodiscard]] Command replay_command();
[[nodiscard]] Output serve_metrics(Context& context, const std::string& selector, int port);

}  // namespace brokerlab::lab
