// What a back end may be unable to do. A command names the features that it needs, a back end names
// those that it lacks, and the refusal follows from the two.
#pragma once
#include <map>
#include <string_view>

namespace brokerlab::lab {

enum class Feature {
  kClockControl,  // The clock can be frozen, stepped and slowed.
  kJournals,      // Brokers record events.
  kTap,           // Brokers note their requests, and what they tell clients.
  kTextLogs,      // Each broker has a server.log.
  kOwnRegistry,   // The registry is the lab's, so its sessions, watches and stats are known.
  kLabSettings,   // Brokers know the settings that begin with `lab.`.
  kTraps,
  kDiskFaults,
  kDelays,
  kPowerCuts,
  kGlitches,
  kFollowing,       // A command can go on until Ctrl-C.
  kLastingLab,      // The lab can outlive the command that made it.
  kPortClaims,      // The lab knows on which ports its own brokers listen.
  kOutsideClients,  // A program that is not part of the lab can connect to the brokers.
  kZooKeeperPort,   // Such a program can connect to the lab's registry.
};

struct Limits {
  std::string_view backend;                     // Completes "It cannot be used with ...".
  std::map<Feature, std::string_view> missing;  // With the reason, which ends a sentence.

  [[nodiscard]] bool has(Feature feature) const { return !missing.contains(feature); }
  // Throws BadUsage if the feature is missing. `what` is the command, option or setting.
  void require(Feature feature, std::string_view what) const;
};

}  // namespace brokerlab::lab
