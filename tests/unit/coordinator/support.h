// A group on a clock that the test moves, with writes that the test confirms or fails.
#pragma once
#include <algorithm>
#include <deque>
#include <memory>

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/membership.h"
#include "tests/catch.h"

namespace Catch {
template <>
struct StringMaker<brokerlab::Error> {
  static std::string convert(brokerlab::Error error) { return to_string(error); }
};
}  // namespace Catch

namespace brokerlab::group_test {

using namespace std::chrono_literals;

class TestHome : public GroupHome, public Clock {
 public:
  Instant now() override { return time_; }
  std::int64_t unix_time_ms() override { return time_.time_since_epoch() / 1ms; }
  Clock& clock() override { return *this; }
  [[nodiscard]] const GroupConfig& config() const override { return settings; }
  Uuid random_uuid() override {
    ++uuids_;
    return {{static_cast<std::uint8_t>(uuids_ >> 8), static_cast<std::uint8_t>(uuids_)}};
  }
  EventId record(Event event) override {
    events.push_back(std::move(event));
    return static_cast<EventId>(events.size());
  }
  Offset committed(const std::string& group, const TopicPartition& id) override {
    const auto stored = log.find(group);
    if (stored == log.end() || !stored->second.offsets.contains(id)) return kNoOffset;
    return stored->second.offsets.at(id).offset;
  }
  void store(const std::vector<GroupRecord>& records, std::function<void(Error)> done) override {
    for (const auto& [key, value] : records) REQUIRE(replay_record(log, key, value));
    writes.push_back(std::move(done));
  }
  void erase(const std::vector<std::string>& keys) override {
    for (const std::string& key : keys) REQUIRE(replay_record(log, key, std::nullopt));
  }

  void finish_writes(Error outcome = Error::kNone) {
    for (const auto& done : std::exchange(writes, {})) done(outcome);
  }
  void pass(Duration span) {
    const Instant end = time_ + span;
    while (next_deadline() && *next_deadline() <= end) {
      time_ = *next_deadline();
      run_timers_due_by(time_);
    }
    time_ = end;
  }

  GroupConfig settings{.initial_rebalance_delay = 3s};
  std::vector<Event> events;  // An event's id is its place here, from 1.
  StoredGroups log;           // What a new coordinator would load.
  std::deque<std::function<void(Error)>> writes;

 private:
  Instant time_{1h};
  int uuids_ = 0;
};

inline GroupProtocols knowing(const std::vector<std::string>& names, std::string_view wish = "w") {
  GroupProtocols protocols;
  for (const std::string& name : names) protocols.push_back({name, Bytes::copy_of(wish)});
  return protocols;
}

// A client with a session of 10 s, that may take 60 s to join a rebalance.
struct TestMember {
  std::string name;
  std::optional<std::string> instance_id;
  std::int16_t version = 3;
  GroupProtocols protocols = knowing({"range"});
  std::string id;
  std::int32_t generation = -1;
  std::optional<wire::JoinGroupResponse> joined;
  std::optional<wire::SyncGroupResponse> synced;
  int unanswered = 0;

  [[nodiscard]] wire::MemberClaim claim() const { return {generation, id, instance_id}; }

  void join(Membership& group) {
    joined.reset();
    ++unanswered;
    const wire::JoinGroupRequest request{"g",         10'000,     60'000,   id,
                                         instance_id, "consumer", protocols};
    group.join({request, version, name, "/127.0.0.1"}, [this](wire::JoinGroupResponse answer) {
      --unanswered;
      if (answer.error == Error::kNone) generation = answer.generation;
      if (!answer.member_id.empty()) id = answer.member_id;
      if (answer.error == Error::kUnknownMemberId) id.clear();
      joined = std::move(answer);
    });
  }

  // As the leader, it gives each member its own id for a share.
  void sync(Membership& group) {
    synced.reset();
    ++unanswered;
    wire::SyncGroupRequest request{.group = "g", .member = claim()};
    for (const auto& member : joined.value_or(wire::JoinGroupResponse{}).members) {
      request.shares.push_back({member.id, Bytes::copy_of(member.id)});
    }
    group.sync(request, [this](wire::SyncGroupResponse answer) {
      --unanswered;
      synced = std::move(answer);
    });
  }
};

struct TestGroup {
  TestHome home;
  std::unique_ptr<Membership> membership =
      std::make_unique<Membership>(home, GroupMetadata{.id = "g"}, EventId::kNone);
  TestMember a{"a"}, b{"b"}, c{"c"};

  [[nodiscard]] Membership& group() const { return *membership; }
  [[nodiscard]] const GroupMetadata& state() const { return membership->group(); }

  // To generation 1, led by a, with the shares yet to be asked for.
  void join_a_and_b() {
    a.join(group());
    b.join(group());
    home.pass(6s);
  }
  void stabilize_a_and_b() {
    join_a_and_b();
    a.sync(group());
    b.sync(group());
    home.finish_writes();
    REQUIRE(state().state == GroupState::kStable);
  }
  void beat_for(Duration span, const std::vector<const TestMember*>& members) {
    for (; span > 0s; span -= 1s) {
      for (const TestMember* member : members) (void)group().heartbeat(member->claim());
      home.pass(1s);
    }
  }
  void fail_over() {
    group().resign();
    home.finish_writes(Error::kNotLeaderOrFollower);
    const auto stored = home.log.find("g");
    membership = std::make_unique<Membership>(
        home, stored == home.log.end() ? GroupMetadata{.id = "g"} : *stored->second.metadata,
        EventId::kNone);
  }
};

}  // namespace brokerlab::group_test
