#include "lab/command/feature.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {

void Limits::require(Feature feature, std::string_view what) const {
  if (has(feature)) return;
  throw BadUsage(fmt::format("`{}` cannot be used with {}: {}.", printable(what), backend,
                             missing.at(feature)));
}

}  // namespace brokerlab::lab
