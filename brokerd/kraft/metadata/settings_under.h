// Looks up the settings of one topic or broker in an image, which has no entry if there are none.
#pragma once
#include <map>

#include "brokerd/config/properties.h"

namespace brokerlab::kraft {

template <class Owner>
[[nodiscard]] const Properties& settings_under(const std::map<Owner, Properties>& all,
                                               const Owner& owner) {
  static const Properties kNone;
  const auto found = all.find(owner);
  return found == all.end() ? kNone : found->second;
}

}  // namespace brokerlab::kraft
