// All of a user's labs, wherever they are.
//
// `up` leaves a link to each in labs-v1/ of the state folder. Throwaway labs, and those whose link
// is missing, are found by where they lie or by their running brokers.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/time.h"
#include "lab/backends/process/process.h"

namespace brokerlab::lab {

struct KnownLab {
  std::string folder;
  bool exists = true;                    // False if its folder was deleted while its brokers ran.
  std::vector<ProcessIdentity> brokers;  // Those that run, or are paused.
  bool has_keeper = false;
  // The folder has only the registry of brokers that were started by hand, so ctl cannot use it.
  bool is_by_hand = false;

  [[nodiscard]] bool is_up() const { return has_keeper || !brokers.empty(); }
  [[nodiscard]] std::optional<Duration> age() const;  // The age of its oldest broker.
};

// These two never fail, because a lab works without its link.
void remember_lab(const std::string& folder);
void forget_lab(const std::string& folder);

[[nodiscard]] std::vector<KnownLab> known_labs();  // By folder.

}  // namespace brokerlab::lab
