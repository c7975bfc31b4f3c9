#include "lab/search/seeded/coverage.h"

#include <fmt/core.h>

#include "brokerd/log/record_batch.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::sim {
namespace {

// Others are counted too. These are listed so that they show when they are at zero.
constexpr const char* kRarePaths[] = {"broker-halted",
                                      "controller-fenced",
                                      "controller-resigned",
                                      "crashed",
                                      "election-failed",
                                      "follower-fenced",
                                      "group-loaded",
                                      "group-unloaded",
                                      "isr-change-refused:FENCED_LEADER_EPOCH",
                                      "isr-change-refused:INELIGIBLE_REPLICA",
                                      "isr-change-refused:UNKNOWN_TOPIC_ID",
                                      "isr-expanded",
                                      "isr-shrunk",
                                      "leader-elected:controlled-shutdown",
                                      "leader-elected:offline",
                                      "leader-elected:preferred",
                                      "leader-elected:reachability",
                                      "leader-elected:reassignment",
                                      "leader-elected:unclean",
                                      "log-recovered",
                                      "log-restarted",
                                      "log-truncated",
                                      "log-truncated:committed",
                                      "member-expired",
                                      "offsets-topic-refused",
                                      "partition-offline",
                                      "reassignment-finished",
                                      "replica-deleted",
                                      "request-undelivered",
                                      "session-lost",
                                      "shutdown-try-failed",
                                      "start-refused",
                                      "throttle-lifted",
                                      "topic-deleted",
                                      "trap-sprung"};

std::string path_of(const Event& event) {
  if (lab::number_of(event, "committed") > 0) return event.kind + ":committed";
  for (const char* name : {"strategy", "error"}) {
    if (const auto fact = lab::fact_of<std::string>(event, name)) return event.kind + ':' + *fact;
  }
  return event.kind;
}

}  // namespace

Coverage::Coverage() {
  for (const char* path : kRarePaths) paths_[path] = 0;
}

void Coverage::add(Simulation& finished) {
  std::set<std::string> reached;
  for (const JournalEntry& entry : finished.world.journal.entries()) {
    if (entry.actor != "ctl" || entry.event.kind == "throttle-lifted")
      reached.insert(path_of(entry.event));
    JournalEntry wordless = entry;
    wordless.event.text.clear();
    digest_ = Dice(digest_ + crc32c(to_json_line(wordless))).next();
  }
  for (const std::string& path : reached) ++paths_[path];
  for (const LossCause cause : finished.checker.results().losses) ++losses_[cause];
  simulated_ += finished.clock().now().time_since_epoch();
}

std::string Coverage::digest() const { return fmt::format("{:016x}", digest_); }

}  // namespace brokerlab::sim
