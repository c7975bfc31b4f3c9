// What on this machine could spoil a class. Each check tries the thing itself where it can.
#pragma once
#include <string>
#include <vector>

namespace brokerlab::lab {

struct Checkup {
  enum class Outcome { kOk, kWarning, kProblem };

  std::string subject;
  Outcome outcome = Outcome::kOk;
  std::string finding;
  std::string remedy;  // Unless it is ok.
};

// For a lab in `folder`, which need not exist. Nothing is changed.
[[nodiscard]] std::vector<Checkup> check_host(const std::string& folder);

}  // namespace brokerlab::lab
