// How the page's timeline and plots show each kind of event.
#pragma once
#include "lab/command/json.h"

namespace brokerlab::lab {

// From a kind's name to its `EventStyle` (assets/scene.d.ts), for the kinds that have one.
[[nodiscard]] Json event_styles();

}  // namespace brokerlab::lab
