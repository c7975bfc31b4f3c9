// How every JSON document spells the cluster's values.
#pragma once
#include <array>

#include "brokerd/wire/error.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/json.h"

namespace brokerlab::lab {

[[nodiscard]] inline Json id_or_null(BrokerId id) { return id == kNoBroker ? Json() : Json(id); }

[[nodiscard]] inline Json error_or_null(Error error) {
  return error == Error::kNone ? Json() : Json(to_string(error));
}

[[nodiscard]] inline const char* name_of(ProcessState state) {
  return std::array{"running", "paused", "stopped"}.at(raw(state));
}

[[nodiscard]] inline const char* name_of(Role role) {
  return std::array{"none", "leader", "follower"}.at(raw(role));
}

// To the microsecond.
[[nodiscard]] inline double milliseconds_of(Duration span) {
  return static_cast<double>(span / std::chrono::microseconds(1)) / 1000;
}

}  // namespace brokerlab::lab
