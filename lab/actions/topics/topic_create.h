// What `topic create` has in common with `topic alter` and `topic delete`.
#pragma once
#include <string>

#include "lab/cluster/protocol/routing.h"

namespace brokerlab::lab {

// Sends the controller a request about one topic. The controller's REQUEST_TIMED_OUT undoes
// nothing and is no refusal, so the caller finds out what is still missing.
template <class Request>
void change_topic(Context& context, Request request, const std::string& refusal, Duration timeout) {
  ask_controller(context, timeout,
                 [&](const BrokerStatus& controller, const CallOptions& patience) {
                   // The controller's timeout is shorter than ours, because its error says more
                   // than no answer does.
                   request.timeout_ms = in_milliseconds(patience.timeout * 9 / 10);
                   for (const auto& result : call(context, controller, request, patience).topics) {
                     if (result.error == Error::kNotController) return result.error;
                     if (result.error == Error::kNone || result.error == Error::kRequestTimedOut)
                       continue;
                     throw_refusal(refusal, result.error, result.error_message);
                   }
                   return Error::kNone;
                 });
}

// Returns once the topic has `count` partitions, and those from `first` on take writes.
void await_new_partitions(Context& context, const std::string& name, std::int64_t first,
                          std::int64_t count, Duration timeout);

}  // namespace brokerlab::lab
