#include "brokerd/raft/quorum_state.h"

#include <fmt/core.h>

#include "brokerd/base/json_text.h"

namespace brokerlab::raft {

bool is_legal_change(QuorumRole from, QuorumRole to) {
  using enum QuorumRole;
  switch (to) {
    case kUnattached:
    case kFollower:
      return true;
    case kProspective:
      return from == kUnattached || from == kFollower || from == kCandidate;
    case kCandidate:
      return from == kProspective;
    case kLeader:
      return from == kCandidate;
    case kResigned:
      return from == kLeader;
  }
  return false;
}

bool is_legal_change(const Election& from, const Election& to) {
  if (to.epoch != from.epoch) return to.epoch > from.epoch;
  return (from.leader == kNoBroker || from.leader == to.leader) &&
         (from.voted_for == kNoBroker || from.voted_for == to.voted_for);
}

// A leader may not go on in its old epoch. It may have lost records that it had sent but not
// synced, and would then write other records with the same offsets and the same epoch.
QuorumRole role_after_restart(const Election& election, BrokerId self) {
  if (election.leader == self) return QuorumRole::kResigned;
  if (election.leader != kNoBroker) return QuorumRole::kFollower;
  return election.voted_for == self ? QuorumRole::kCandidate : QuorumRole::kUnattached;
}

std::string format_quorum_state(const Election& election, const BrokerList& voters) {
  std::string listed;
  for (const BrokerId voter : voters)
    listed += fmt::format(R"({}{{"voterId":{}}})", listed.empty() ? "" : ",", voter);
  return fmt::format(R"({{"clusterId":"","leaderId":{},"leaderEpoch":{},"votedId":{},)"
                     R"("appliedOffset":0,"currentVoters":[{}],"data_version":0}})",
                     election.leader, election.epoch, election.voted_for, listed);
}

std::optional<Election> parse_quorum_state(std::string_view text) {
  nlohmann::json json;
  try {
    json = parse_stored_json(text);
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
  bool is_valid = true;
  const auto number = [&](const char* name, std::int64_t least, std::int64_t most) {
    const auto found = json.find(name);
    const bool is_there = found != json.end() && found->is_number_integer();
    const std::int64_t value = is_there ? found->get<std::int64_t>() : least;
    is_valid = is_valid && is_there && value >= least && value <= most;
    return static_cast<std::int32_t>(value);
  };
  number("data_version", 0, 1);
  const Election election{.epoch = Epoch{number("leaderEpoch", 0, raw(kEpochMax))},
                          .leader = BrokerId{number("leaderId", -1, INT32_MAX)},
                          .voted_for = BrokerId{number("votedId", -1, INT32_MAX)}};
  return is_valid ? std::optional(election) : std::nullopt;
}

}  // namespace brokerlab::raft
