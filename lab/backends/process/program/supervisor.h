// The supervisor is a small process that stands between ctl and one program of the user's. It
// passes signals on to the program and to all that the program has started. It ends them all when
// its socket to ctl closes, and the kernel closes that socket even if ctl gets SIGKILL.
//
// A broker or a load that the program starts with ctl belongs to the lab, and gets no signal.
#pragma once
#include <cstdint>

#include "lab/command/command.h"

namespace brokerlab::lab {

inline constexpr const char* kSupervisorName = "supervisor";
// As in a shell, a program that a signal has ended has this status plus the signal's number.
inline constexpr int kStatusAfterSignal = 128;

// ctl sends the number of a signal, as an int. The supervisor sends these reports.
struct SupervisorReport {
  enum class Kind : std::int32_t {
    kStarted,      // `value` is the program's pid.
    kCannotStart,  // `value` is errno.
    kSignalled,
    kEnded,  // `value` is the program's status. All of its processes are gone.
    // The same, but the supervisor stays until ctl ends. It then kills the processes that the
    // program has added to a throwaway lab.
    kEndedAndStays,
  };
  Kind kind = Kind::kEnded;
  std::int32_t value = 0;
};

[[nodiscard]] Command supervisor_command();

}  // namespace brokerlab::lab
