#include "lab/cluster/throwaway.h"

#include <fmt/core.h>
#include <cstdlib>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"

namespace brokerlab::lab {

TemporaryFolder::TemporaryFolder(Console& console)
    : console_(console), path_(temporary_folder() + "/brokerlab-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error("create a lab in", temporary_folder());
}

TemporaryFolder::~TemporaryFolder() {
  try {
    if (!is_kept_) remove_tree(path_);
  } catch (const std::exception& error) {
    console_.note(error.what());
  }
}

ThrowawayLab::ThrowawayLab(Context& context, const BackendMaker& make_backend, bool keep)
    : context_(context), keep_(keep), folder_(context.console) {
  context.turn_to(make_backend(folder_.path()));
  context.throwaway = !keep;
  context.any_ports = true;
}

ThrowawayLab::~ThrowawayLab() {
  const BackendTurn turn(*context_.backend());
  try {
    if (!context_.has_lab()) return;
    if (!keep_) {
      context_.lifecycle().purge(context_);
      return;
    }
    context_.console.note(
        fmt::format("The lab is kept as it is. To look: ctl --lab {0} status\n"
                    "To end it: ctl --lab {0} down --purge",
                    printable(context_.folder)));
  } catch (const std::exception& error) {
    context_.console.note(error.what());
  }
  folder_.keep();
}

}  // namespace brokerlab::lab
