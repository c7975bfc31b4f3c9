// The faults of a drill, as lines of a script. $leader leads the one partition, and $a and $b
// follow it. $coordinator coordinates the consumer's group. The controller holds no replica, so no
// election of a controller can decide a verdict.
#pragma once
#include <string_view>

namespace brokerlab::lab {

struct ProducerFault {
  enum class Writes {
    kStall,  // No broker accepts writes until the cluster has reacted.
    // The fault lasts until a write has reached the leader, because that is what it tests.
    kReachLeader,
    kAreUnsafe,  // No write can be safe until the recovery.
  };
  std::string_view name;
  std::string_view story;
  Writes writes;
  std::string_view inject;   // Played before the fault's values are given.
  std::string_view recover;  // Played after they are given.
};

inline constexpr ProducerFault kProducerFaults[] = {
    {"crash", "Broker $leader, the leader, is killed", ProducerFault::Writes::kStall,
     "kill $leader", "start $leader"},
    {"pause", "Broker $leader, the leader, is paused past its session",
     ProducerFault::Writes::kStall, "pause $leader",
     "expect leader:drill-0 != $leader within 20session\n"
     "resume $leader"},
    {"zombie", "Broker $leader goes on leading after it is replaced",
     ProducerFault::Writes::kReachLeader, "isolate $leader --from peers,registry",
     "expect leader:drill-0 != $leader within 20session\n"
     "heal"},
    {"uncopied", "Broker $leader dies with writes that nobody has copied",
     ProducerFault::Writes::kReachLeader, "isolate $leader --from peers",
     "kill $leader\n"
     "expect leader:drill-0 != $leader within 20session\n"
     "heal\n"
     "start $leader"},
    {"lost-reply", "Broker $leader takes a write, and its reply is lost",
     ProducerFault::Writes::kReachLeader, "trap $leader Produce hangup --after", "heal"},
    {"one-replica", "Brokers $a and $b stop, and leave one replica in sync",
     ProducerFault::Writes::kAreUnsafe,
     "stop $a $b\n"
     "expect isr:drill-0@$leader == $leader within 20session",
     "start $a $b"},
};

struct ConsumerFault {
  // What happens to the consumer itself. In each case but the first, it is then started again.
  enum class Program {
    kGoesOn,
    kIsStopped,  // It gets SIGTERM before the fault's values are written.
    kIsKilled,   // It gets SIGKILL once it has printed one of them.
    kIsBlocked,  // It cannot print them, and then it gets SIGKILL.
  };
  std::string_view name;
  std::string_view story;
  Program program;
  std::string_view inject;
  std::string_view recover;
  std::string_view advice;  // For a consumer that skips the fault's values.
};

inline constexpr ConsumerFault kConsumerFaults[] = {
    {"crash", "Broker $leader, the leader, is killed", ConsumerFault::Program::kGoesOn,
     "kill $leader\n"
     "expect leader:drill-0 != $leader within 20session",
     "start $leader"},
    // If it were resumed, it would lead for a moment with a log that is too short. A race would
    // then decide whether a client that knows no leader epochs finds its offset out of range.
    {"pause", "Broker $leader, the leader, is paused past its session, and then restarted",
     ConsumerFault::Program::kGoesOn,
     "pause $leader\n"
     "expect leader:drill-0 != $leader within 20session",
     "kill $leader\n"
     "start $leader"},
    {"coordinator", "Broker $coordinator, the group's coordinator, is killed",
     ConsumerFault::Program::kGoesOn, "kill $coordinator", "start $coordinator"},
    {"restart", "The consumer is stopped, and values are written while it is away",
     ConsumerFault::Program::kIsStopped, "", "",
     "Use the same group at each start, and commit your offsets."},
    {"uncommitted",
     "Broker $coordinator, the coordinator, dies before it stores a commit, and the consumer is "
     "killed",
     ConsumerFault::Program::kIsKilled, "trap $coordinator OffsetCommit kill",
     "heal\n"
     "try kill $coordinator\n"
     "start $coordinator",
     "Commit an offset only after its record has been processed."},
    {"blocked", "The consumer's output is blocked, and it is killed while it waits to print",
     ConsumerFault::Program::kIsBlocked, "", "",
     "Commit an offset only after its record has been processed. An automatic commit may run in "
     "another thread, and then it does not wait for that."},
};

// Here $leader leads the output. $groups and $transactions are the two coordinators.
struct ProcessorFault {
  enum class Kind {
    kGoesOn,
    kKilled,        // The program gets SIGKILL once it has met the fault, and is started again.
    kAbortedInput,  // An aborted transaction comes before the fault's values.
  };
  std::string_view name;
  std::string_view story;
  Kind kind;
  std::string_view inject;
  std::string_view recover;
  std::string_view advice;  // For a program that skips the fault's values.
};

inline constexpr ProcessorFault kProcessorFaults[] = {
    {"crash", "Broker $leader, the output's leader, is killed", ProcessorFault::Kind::kGoesOn,
     "kill $leader", "start $leader",
     "After an abort, go back to the group's committed offsets, or end."},
    {"coordinator", "Broker $transactions dies when it has stored a commit, and before it answers",
     ProcessorFault::Kind::kGoesOn, "trap $transactions EndTxn kill --after",
     "heal\n"
     "try start $transactions",
     "After an abort, go back to the group's committed offsets, or end."},
    {"unwritten", "Broker $leader dies before it stores a copy, and the program is killed",
     ProcessorFault::Kind::kKilled, "trap $leader Produce kill",
     "heal\n"
     "try start $leader",
     "Do not commit an offset before its copy is committed."},
    {"uncommitted",
     "Broker $groups dies at an offset commit outside a transaction, and the program is killed",
     ProcessorFault::Kind::kKilled, "trap $groups OffsetCommit kill",
     "heal\n"
     "try start $groups"},
    {"open", "Broker $transactions dies before it stores a commit, and the program is killed",
     ProcessorFault::Kind::kKilled, "trap $transactions EndTxn kill",
     "heal\n"
     "try start $transactions",
     "Commit the offsets inside the transaction, so that its abort takes them back."},
    {"aborted", "The input has an aborted transaction", ProcessorFault::Kind::kAbortedInput},
};

}  // namespace brokerlab::lab
