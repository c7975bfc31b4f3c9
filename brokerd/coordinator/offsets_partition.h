// The groups of one partition of __consumer_offsets, for as long as this broker leads it. They are
// rebuilt from the log. Kafka: GroupMetadataManager.
#pragma once
#include "brokerd/coordinator/coordinator_log.h"
#include "brokerd/coordinator/group_offsets.h"
#include "brokerd/coordinator/membership.h"

namespace brokerlab {

struct Group {
  Group(GroupHome& home, const std::string& id, StoredGroup stored, EventId cause)
      : membership(home, std::move(stored.metadata).value_or(GroupMetadata{.id = id}), cause),
        offsets(home, id, std::move(stored.offsets), std::move(stored.pending)) {}
  [[nodiscard]] const GroupMetadata& metadata() const { return membership.group(); }

  Membership membership;
  GroupOffsets offsets;
};

class OffsetsPartition : public GroupHome {
 public:
  OffsetsPartition(BrokerContext& broker, ReplicaManager& replicas, const Partition& leader);
  // Call it before destroying this, so that no member is left waiting.
  void resign(EventId cause);

  [[nodiscard]] bool is_loading() const { return log_.is_loading(); }
  [[nodiscard]] const std::map<std::string, Group>& groups() const { return groups_; }
  [[nodiscard]] Group* find(const std::string& id);
  Group& create(const std::string& id);

  // `producer` is a header with the producer's id and epoch. The offsets count after its marker.
  void commit_in_transaction(Group& group, const BatchHeader& producer,
                             const CommittedOffsets& offsets, std::function<void(Error)> done);
  void end_transaction(const Marker& committed);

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
  void take_over_groups();

  BrokerContext& broker_;
  ReplicaManager& replicas_;
  TopicPartition id_;
  EventId elected_;
  GroupConfig config_;
  std::map<std::string, Group> groups_;
  StoredGroups stored_;  // It is used only while loading.
  CoordinatorLog log_;
};

}  // namespace brokerlab
