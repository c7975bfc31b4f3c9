#include "lab/cluster/throwaway.h"

#include <fmt/core.h>

#include <cstdlib>

#include "brokerd/base/text.h"
#include "lab/backends/process/shutdown.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"

namespace brokerlab::lab {
namespace {

std::string make_temporary_folder() {
  const std::string parent = temporary_folder();
  std::string path = parent + "/brokerlab-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) throw_system_error("create a lab in", parent);
  return path;
}

}  // namespace

ThrowawayLab::ThrowawayLab(Context& context, bool keep) : context_(context), keep_(keep) {
  context.close_lab();
  context.folder = make_temporary_folder();
  context.throwaway = !keep;
  context.any_ports = true;
}

ThrowawayLab::~ThrowawayLab() {
  try {
    if (!is_lab(context_.folder)) {
      remove_tree(context_.folder);
    } else if (keep_) {
      context_.console.note(
          fmt::format("The lab is kept as it is. To look: ctl --lab {0} status\n"
                      "To end it: ctl --lab {0} down --purge",
                      printable(context_.folder)));
    } else {
      purge(context_);
    }
  } catch (const std::exception& error) {
    context_.console.note(error.what());
  }
}

}  // namespace brokerlab::lab
