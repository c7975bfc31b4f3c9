// What on this machine could spoil a class. Each check tries the thing itself where it can.
#pragma once
#include <string>
#include <vector>

namespace brokerlab::lab {

struct Checkup {
  enum class Result { kOk, kWarning, kProblem };

  std::string subject;
  Result outcome = Result::kOk;
  std::string finding;
  std::string remedy;  // What to do about it. Empty if the result is ok.
};

// For a lab in `folder`, which need not exist. Nothing is changed.
[[nodiscard]] std::vector<Checkup> check_host(const std::string& folder);

}  // namespace brokerlab::lab
