#include "lab/backends/process/process_backend.h"

#include "lab/backends/process/take_snapshot.h"

namespace brokerlab::lab {

const Limits& process_limits() {
  static const Limits limits{"real processes",
                             {{Feature::kGlitches,
                               "a glitch needs the simulator. Put it in a script, and play that "
                               "with `ctl run FILE --sim`"}}};
  return limits;
}

std::shared_ptr<Backend> open_process_lab(const std::string& folder) {
  return std::make_shared<ProcessBackend>(folder);
}

Snapshot ProcessBackend::snapshot() { return take_snapshot(lab_.open()); }

}  // namespace brokerlab::lab
