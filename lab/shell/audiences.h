// Picks the audience that suits the terminal and the options of `ctl run`.
#pragma once
#include <memory>

#include "lab/cluster/context.h"
#include "lab/script/audience.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

struct Occasion {
  const Script& script;
  std::string variant;  // "acks=1", under --with.
  bool present = false;
  bool json = false;
};

[[nodiscard]] std::unique_ptr<Audience> make_audience(Context& context, const Occasion& occasion);

}  // namespace brokerlab::lab
