// The groups of one partition of __consumer_offsets, for as long as this broker leads it. They are
// rebuilt from the log, in small steps between which the broker serves.
// Kafka: GroupMetadataManager.
#pragma once
#include "brokerd/coordinator/group_offsets.h"
#include "brokerd/coordinator/membership.h"
#include "brokerd/replication/replica_manager.h"

namespace brokerlab {

struct Group {
  Group(GroupHome& home, const std::string& id, StoredGroup stored, EventId cause)
      : membership(home, std::move(stored.metadata).value_or(GroupMetadata{.id = id}), cause),
        offsets(home, id, std::move(stored.offsets)) {}
  [[nodiscard]] const GroupMetadata& metadata() const { return membership.group(); }

  Membership membership;
  GroupOffsets offsets;
};

class OffsetsPartition : public GroupHome {
 public:
  OffsetsPartition(BrokerContext& broker, ReplicaManager& replicas, const Partition& leader);
  // Call it before destroying this, so that no member is left waiting.
  void resign(EventId cause);

  [[nodiscard]] bool is_loading() const { return next_step_.running(); }
  [[nodiscard]] const std::map<std::string, Group>& groups() const { return groups_; }
  [[nodiscard]] Group* find(const std::string& id);
  Group& create(const std::string& id);

  // Each also forgets a group that is then left with neither members nor offsets. With KRaft, the
  // first two leave that to the next expire_offsets().
  void delete_offsets(Group& group, const std::vector<TopicPartition>& partitions, EventId cause,
                      event::OffsetsDeleted::Reason reason);
  void delete_offsets_of(const std::set<TopicPartition>& deleted, EventId cause);
  void expire_offsets();
  void delete_group(Group& group);  // It must have no members.

  Clock& clock() override { return broker_.platform.clock; }
  [[nodiscard]] const GroupConfig& config() const override { return config_; }
  Uuid random_uuid() override { return broker_.platform.random.uuid(); }
  EventId record(Event event) override;
  Offset committed(const std::string& group, const TopicPartition& id) override;
  void store(const std::vector<GroupRecord>& records, std::function<void(Error)> done) override;
  void store_commit(const std::string& group, const std::vector<GroupRecord>& records,
                    std::function<void(Error)> done) override;
  void erase(const std::vector<std::string>& keys) override;

 private:
  void forget_if_unused(Group& group, EventId cause);
  void load_more();
  void take_over_groups();
  [[nodiscard]] Bytes batch_of(const std::vector<GroupRecord>& records);

  BrokerContext& broker_;
  ReplicaManager& replicas_;
  TopicPartition id_;
  EventId elected_;
  GroupConfig config_;
  std::map<std::string, Group> groups_;

  Offset loaded_to_{0};  // These are used only while loading.
  StoredGroups stored_;
  std::int64_t records_skipped_ = 0;
  Timer next_step_;
};

}  // namespace brokerlab
