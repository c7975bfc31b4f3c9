// A recording made ready for the page: a frame for each change, with the events and the plots.
#pragma once
#include "lab/explain/replay/recording.h"

namespace brokerlab::lab {

[[nodiscard]] Json replay_json(const Recording& recording);

}  // namespace brokerlab::lab
