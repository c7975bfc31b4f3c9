#include "brokerd/coordinator/group_records.h"

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/log/markers.h"
#include "brokerd/log/records.h"
#include "brokerd/wire/headers.h"

namespace brokerlab {
namespace {

// Keys and values both begin with a version. A key's version also tells what kind of record it is.
constexpr std::int16_t kOffsetKeyVersion = 1, kGroupKeyVersion = 2;
constexpr std::int16_t kValueVersion = 3, kExpiringOffsetVersion = 1;

struct RecordKey {
  std::int16_t version = 0;
  std::string group;
  TopicPartition partition;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.group);
    if (self.version == kGroupKeyVersion) return;
    wire.field(self.partition.topic);
    wire.field(self.partition.index);
  }
};

struct OffsetValue {
  std::int16_t version = 0;
  CommittedOffset committed;
  std::int64_t expire_time_ms = -1;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.committed.offset);
    if (self.version >= 3) wire.field(self.committed.leader_epoch);
    wire.field(self.committed.metadata);
    wire.field(self.committed.commit_time_ms);
    if (self.version == kExpiringOffsetVersion) wire.field(self.expire_time_ms);
  }
};

struct GroupValue {
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    std::int32_t rebalance_timeout_ms = 0;
    std::int32_t session_timeout_ms = 0;
    Bytes subscription;
    Bytes assignment;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.instance_id);
      wire.field(self.client_id);
      wire.field(self.client_host);
      wire.field(self.rebalance_timeout_ms);
      wire.field(self.session_timeout_ms);
      wire.field(self.subscription);
      wire.field(self.assignment);
    }
  };
  std::int16_t version = 0;
  std::string protocol_type;
  std::int32_t generation = 0;
  std::optional<std::string> protocol;
  std::optional<std::string> leader;
  std::int64_t state_since_ms = -1;
  std::vector<Member> members;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.protocol_type);
    wire.field(self.generation);
    wire.field(self.protocol);
    wire.field(self.leader);
    wire.field(self.state_since_ms);
    wire.field(self.members);
  }
};

std::string encode_stored(const auto& layout) {
  wire::Writer writer(0, false);
  writer.field(layout);
  return writer.finish_text();
}

template <class Layout>
std::optional<Layout> decode_stored(std::string_view bytes) {
  return wire::decode<Layout>(wire::Reader(Bytes::copy_of(bytes), 0, false));
}

std::optional<CommittedOffset> parse_offset_value(std::string_view bytes) {
  auto value = decode_stored<OffsetValue>(bytes);
  if (!value || value->version < 0 || value->version > kValueVersion) return std::nullopt;
  if (value->expire_time_ms != -1) value->committed.expire_time_ms = value->expire_time_ms;
  return value->committed;
}

// A rebalance under way is never stored, so a group comes back either stable or empty.
std::optional<GroupMetadata> parse_group_value(const std::string& id, std::string_view bytes) {
  const auto value = decode_stored<GroupValue>(bytes);
  if (!value || value->version != kValueVersion) return std::nullopt;
  if (!value->members.empty() && !value->protocol) return std::nullopt;
  GroupMetadata group{.id = id,
                      .state = value->members.empty() ? GroupState::kEmpty : GroupState::kStable,
                      .generation = value->generation,
                      .protocol_type = value->protocol_type,
                      .protocol = value->protocol,
                      .leader = value->leader.value_or("")};
  if (value->state_since_ms != -1) group.state_since_ms = value->state_since_ms;
  for (const GroupValue::Member& member : value->members) {
    group.members[member.id] = {.instance_id = member.instance_id,
                                .client_id = member.client_id,
                                .client_host = member.client_host,
                                .session_timeout = Milliseconds{member.session_timeout_ms},
                                .rebalance_timeout = Milliseconds{member.rebalance_timeout_ms},
                                .protocols = {{*value->protocol, member.subscription}},
                                .assignment = member.assignment};
  }
  return group;
}

bool holds_nothing(const StoredGroup& group) {
  return !group.metadata && group.offsets.empty() && group.pending.empty();
}

bool replay_pending_offset(StoredGroups& groups, std::int64_t producer_id, const Record& record) {
  const auto key = decode_stored<RecordKey>(*record.key);
  const auto committed = record.value ? parse_offset_value(*record.value) : std::nullopt;
  if (!key || key->version < 0 || key->version > kOffsetKeyVersion || !committed) return false;
  PendingOffsets& pending = groups[key->group].pending;
  pending.add(producer_id, key->partition, {*committed, pending.latest_serial() + 1});
  return true;
}

void replay_marker(StoredGroups& groups, const Marker& marker) {
  for (auto& [id, group] : groups) {
    for (auto& [partition, each] : group.pending.end_transaction(marker.producer_id, marker.commit))
      group.offsets[partition] = std::move(each.committed);
  }
  std::erase_if(groups, [](const auto& entry) { return holds_nothing(entry.second); });
}

}  // namespace

std::string offset_key(const std::string& group, const TopicPartition& partition) {
  return encode_stored(RecordKey{kOffsetKeyVersion, group, partition});
}

std::string offset_value(const CommittedOffset& committed) {
  return encode_stored(
      OffsetValue{committed.expire_time_ms ? kExpiringOffsetVersion : kValueVersion, committed,
                  committed.expire_time_ms.value_or(-1)});
}

std::string group_key(const std::string& group) {
  return encode_stored(RecordKey{kGroupKeyVersion, group});
}

std::string group_value(const GroupMetadata& group) {
  GroupValue value{.version = kValueVersion,
                   .protocol_type = group.protocol_type,
                   .generation = group.generation,
                   .protocol = group.protocol,
                   .state_since_ms = group.state_since_ms.value_or(-1)};
  if (!group.leader.empty()) value.leader = group.leader;
  for (const auto& [id, member] : group.members) {
    value.members.push_back({id, member.instance_id, member.client_id, member.client_host,
                             static_cast<std::int32_t>(member.rebalance_timeout.count()),
                             static_cast<std::int32_t>(member.session_timeout.count()),
                             metadata_for(member, *group.protocol), member.assignment});
  }
  return encode_stored(value);
}

bool replay_record(StoredGroups& groups, std::string_view key_bytes,
                   std::optional<std::string_view> value) {
  const auto key = decode_stored<RecordKey>(key_bytes);
  if (!key || key->version < 0 || key->version > kGroupKeyVersion) return false;
  if (key->version == kGroupKeyVersion) {
    auto metadata = value ? parse_group_value(key->group, *value) : std::nullopt;
    if (value && !metadata) return false;
    groups[key->group].metadata = std::move(metadata);
  } else if (value) {
    const auto committed = parse_offset_value(*value);
    if (!committed) return false;
    groups[key->group].offsets[key->partition] = *committed;
  } else {
    groups[key->group].offsets.erase(key->partition);
  }
  StoredGroup& group = groups[key->group];
  if (key->version != kGroupKeyVersion) group.pending.drop_earlier(key->partition);
  if (holds_nothing(group)) groups.erase(key->group);
  return true;
}

std::int64_t replay_batch(StoredGroups& groups, const BatchHeader& header, std::string_view batch) {
  if (const auto marker = parse_marker(header, batch)) replay_marker(groups, *marker);
  if (header.is_control()) return 0;
  std::int64_t skipped = 0;
  RecordReader reader(header, batch);
  while (const Record* each = reader.next()) {
    const bool is_known =
        each->key &&
        (header.is_transactional() ? replay_pending_offset(groups, header.producer_id, *each)
                                   : replay_record(groups, *each->key, each->value));
    if (!is_known) ++skipped;
  }
  return skipped;
}

}  // namespace brokerlab
