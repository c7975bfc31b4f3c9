// The ways in which a command fails. A message names the cause and the next step.
#pragma once
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace brokerlab::lab {

// Exit status 2: the command makes no sense as it was typed.
struct BadUsage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Exit status 1: the cluster refused, or an expectation failed. A script's `fails` accepts only
// this. Any other exception is a fault of the lab, which also gives status 1.
struct Refused : std::runtime_error {
  explicit Refused(const std::string& message, std::vector<std::string> names = {})
      : std::runtime_error(message), error_names(std::move(names)) {}
  // Every Kafka error that was met, such as "NOT_ENOUGH_REPLICAS". The message names them too.
  std::vector<std::string> error_names;
};

// Exit status 130: Ctrl-C. A stream that is meant to end that way returns normally instead.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("Interrupted.") {}
};

// What a user typed, prepared for a message: in quotes, printable, and cut if it is very long.
[[nodiscard]] std::string in_quotes(std::string_view text);

// " Did you mean 'orders'?", or "" if no candidate is near.
[[nodiscard]] std::string did_you_mean(std::string_view typed,
                                       const std::vector<std::string>& candidates);

}  // namespace brokerlab::lab
