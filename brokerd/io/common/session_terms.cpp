#include "brokerd/io/common/session_terms.h"

#include <algorithm>

#include "brokerd/base/event.h"
#include "brokerd/config/settings.h"

namespace brokerlab::io {
namespace {

constexpr int kSessionTicksMin = 2;
constexpr int kSessionTicksMax = 20;
constexpr int kBeatsPerSession = 3;
// With so many, a session ends very nearly one timeout after the broker fell silent, which a class
// can check.
constexpr int kBeatsPerExactSession = 12;
constexpr Duration kExactSessionMin = Milliseconds{100};

}  // namespace

Duration registry_tick(const Properties& settings) {
  return Settings(settings).milliseconds(kRegistryTickKey);
}

SessionOwner as_session_owner(BrokerId broker) { return {actor_name(broker), raw(broker)}; }

SessionTerms grant_session(Duration asked, Duration tick) {
  if (tick == Duration::zero()) {
    const Duration timeout = std::max(asked, kExactSessionMin);
    return {timeout, timeout / kBeatsPerExactSession, tick};
  }
  const Duration timeout = std::clamp(asked, kSessionTicksMin * tick, kSessionTicksMax * tick);
  return {timeout, timeout / kBeatsPerSession, tick};
}

}  // namespace brokerlab::io
