#include "lab/explain/why/group_claims.h"

#include <fmt/core.h>

#include <vector>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"
#include "brokerd/coordinator/membership.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab::claim {
namespace {

constexpr std::size_t kOffsetsNamedMax = 4;

// "offset 40 of orders-0, no offset of orders-1"
std::string name_offsets(const PartitionOffsets& offsets) {
  std::vector<std::string> names;
  for (const auto& [partition, offset] : offsets) {
    if (names.size() == kOffsetsNamedMax) return join(names, ", ") + " and more";
    names.push_back((offset < Offset{0} ? "no offset" : fmt::format("offset {}", offset)) + " of " +
                    to_string(partition));
  }
  return names.empty() ? "no offset" : join(names, ", ");
}

std::string name_time(Instant time) {
  return fmt::format("{:.3f} s", in_seconds(time.time_since_epoch()));
}

struct GroupSentences {
  std::string operator()(const group::NoCoordinator& that) const {
    return fmt::format("Group {} has no coordinator. Its coordinator is the leader of {}.", name,
                       to_string(that.home));
  }
  std::string operator()(const group::NeedsCoordinator& that) const {
    return fmt::format("Group {} needs its coordinator, broker {}.", name, that.broker);
  }
  std::string operator()(const group::NeedsWrites& that) const {
    return fmt::format("Each commit and each rebalance of group {} is an acks=all write to {}.",
                       name, to_string(that.home));
  }
  std::string operator()(const group::ZombieCoordinator& that) const {
    return fmt::format("Broker {} still believes that it coordinates group {}.", that.broker, name);
  }
  std::string operator()(const group::Reads& that) const {
    return fmt::format("Group {} reads {}.", name, to_string(that.partition));
  }
  std::string operator()(const group::NoOffsetsTopic& /*that*/) const {
    return fmt::format("Group {} has no coordinator, because the topic {} does not exist.", name,
                       kOffsetsTopic);
  }
  std::string operator()(const group::TooFewBrokers& that) const {
    return fmt::format(
        "It cannot be created: offsets.topic.replication.factor is {}, and the cluster has {}.",
        that.factor, counted(that.registered, "registered broker"));
  }

  std::string operator()(const group::Coordinates& that) const {
    return fmt::format("Broker {} coordinates group {}, as the leader of {}.", that.broker, name,
                       to_string(that.home));
  }
  std::string operator()(const group::Empty& /*that*/) const {
    return fmt::format("Group {} has no members.", name);
  }
  std::string operator()(const group::Stable& that) const {
    return fmt::format("Group {} is stable in generation {}, with {}.", name, that.generation,
                       counted(that.members, "member"));
  }
  std::string operator()(const group::AwaitsJoins& that) const {
    std::string state = fmt::format("Group {} is rebalancing.", name);
    if (!that.count) return state;
    if (that.count == 0) return state + " All its members have joined, and it waits for new ones.";
    return fmt::format("{} It waits for member {}{} to join again.", state,
                       short_member_id(that.first_member),
                       that.count > 1 ? " and " + counted(*that.count - 1, "other") : "");
  }
  std::string operator()(const group::AwaitsAssignment& that) const {
    return fmt::format(
        "Group {} is rebalancing. It waits until the assignment of member {} is stored.", name,
        short_member_id(that.member));
  }
  std::string operator()(const group::WaitsAtMost& that) const {
    return fmt::format("A member has {} to join again (max.poll.interval.ms).",
                       format_duration(that.timeout));
  }
  std::string operator()(const group::CommitOutOfRange& that) const {
    return fmt::format("Group {} has committed offset {} of {}, but that log {} at offset {}.",
                       name, that.committed, to_string(that.partition),
                       that.committed > that.limit ? "ends" : "begins", that.limit);
  }

  std::string operator()(const group::Rebalanced& that) const {
    return fmt::format("Group {} has begun {}{}.", name, that.is_exact ? "" : "at least ",
                       counted(that.times, "rebalance"));
  }
  std::string operator()(const group::MemberRemoved& that) const {
    return fmt::format(
        "Group {} removed member {}, which had not asked to leave. For its partitions the group "
        "had committed {}.",
        name, short_member_id(that.member), name_offsets(that.committed));
  }
  std::string operator()(const group::KeepsLeaving& that) const {
    return fmt::format(
        "The client {} has joined and left group {} {}{} times. All that time the group had "
        "committed {}, so each new member starts at the same place.",
        in_quotes(that.client), name, that.is_exact ? "" : "at least ", that.times,
        name_offsets({{that.partition, that.committed}}));
  }
  std::string operator()(const group::GaveReason& that) const {
    return fmt::format("When it last left, it gave the reason '{}'.", that.reason);
  }
  std::string operator()(const group::CoordinatorWasHindered& that) const {
    return fmt::format("At {}, broker {} could not answer heartbeats in time.",
                       name_time(that.time), that.broker);
  }
  std::string operator()(const group::AppWasSilenced& that) const {
    return fmt::format("The app {} was ended or paused just after a member's last heartbeat.",
                       in_quotes(that.app));
  }
  std::string operator()(const group::SilenceUnexplained& that) const {
    return fmt::format(
        "Broker {} got no heartbeat from that member after {}. The journals do not show why.",
        that.broker, name_time(that.from));
  }
  std::string operator()(const group::FailedCommit& that) const {
    return fmt::format("In group {}, a commit of {} failed ({}). The group had committed {}.", name,
                       name_offsets(that.offered), that.error, name_offsets(that.committed));
  }
  std::string operator()(const group::CommitsLost& that) const {
    return fmt::format("Broker {} accepted commits of group {} that are no longer in {}.",
                       that.acknowledged_by, name, to_string(that.home));
  }
  std::string operator()(const group::Loaded& that) const {
    return fmt::format("Broker {} found that the group had committed {}.", that.broker,
                       name_offsets(that.committed));
  }
  std::string operator()(const group::Rewound& that) const {
    return fmt::format("A client moved group {} back from {} to {}.", name,
                       name_offsets(that.previous), name_offsets(that.committed));
  }
  std::string operator()(const group::CommitsDeleted& that) const {
    return fmt::format("Commits of group {} were deleted: {}.", name, name_offsets(that.previous));
  }
  std::string operator()(const group::ReadAgain& that) const {
    const Offset last = that.to + -1;
    return fmt::format(
        "The lab's readers in group {} were given a record again {}, most recently {} of {}.", name,
        that.times == 1 ? "once" : counted(that.times, "time"),
        last == that.from ? fmt::format("offset {}", last)
                          : fmt::format("offsets {} to {}", that.from, last),
        to_string(that.partition));
  }
  std::string operator()(const group::BetweenReads& that) const {
    return fmt::format("That happened between the read at {} and the read at {}.",
                       name_time(that.read_before), name_time(that.read_again));
  }
  std::string operator()(const group::StartedAtCommit& that) const {
    return fmt::format("When that rebalance ended, the group had committed {}.",
                       name_offsets({{that.partition, that.committed}}));
  }
  std::string operator()(const group::RereadUnexplained& /*that*/) const {
    return "The journals do not show why.";
  }

  std::string name;  // In quotes.
};

}  // namespace

std::string say_of_group(const OfGroup& that) {
  return std::visit(GroupSentences{in_quotes(that.name)}, that.claim);
}

}  // namespace brokerlab::lab::claim
