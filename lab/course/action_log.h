// What the student has done during an attempt, and the answer that does the same again.
//
// The grader's timers are shorter than a student's. So the log measures each pause, and each
// duration in a command, in sessions.
#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "lab/course/attempt.h"

namespace brokerlab::lab {

// A saved answer has the challenge's title after this.
inline constexpr std::string_view kAnswerTitleComment = "# Challenge: ";

void begin_action_log(Context& context);
// Calls `run`, and logs the command unless `run` throws BadUsage.
[[nodiscard]] Output run_and_log(Context& context, const Command& command,
                                 const Arguments& arguments, const std::function<Output()>& run);
void log_replies(Context& context, const std::vector<std::string>& replies);  // KEY=VALUE

// How an answer repeats a pause in which the cluster finished reacting. Any other pause is a
// `wait`.
enum class LongPauses {
  kSettle,  // `settle`
  kWait,    // A `wait` as long as the pause, up to a limit. A periodic task may have run in it.
};

// The text of the file to hand in. Throws Refused if the attempt has no log.
[[nodiscard]] std::string logged_answer(Context& context, const Attempt& attempt,
                                        LongPauses long_pauses = LongPauses::kSettle);
[[nodiscard]] bool is_logged_answer(std::string_view first_bytes);

[[nodiscard]] std::string in_sessions(double sessions);  // "0.25session"

}  // namespace brokerlab::lab
