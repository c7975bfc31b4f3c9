// Picks the view that suits the terminal and the options of `ctl run`.
#pragma once
#include <memory>

#include "lab/cluster/context.h"
#include "lab/script/script.h"
#include "lab/script/view.h"

namespace brokerlab::lab {

struct ViewOptions {
  const Script& script;
  std::string variant;  // "acks=1", under --with.
  bool present = false;
  bool json = false;
};

[[nodiscard]] std::unique_ptr<ScriptView> choose_view(Context& context, const ViewOptions& options);

}  // namespace brokerlab::lab
