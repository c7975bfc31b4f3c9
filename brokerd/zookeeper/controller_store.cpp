#include "brokerd/zookeeper/controller_store.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/zookeeper/read_image.h"
#include "brokerd/zookeeper/znodes.h"
#include "shm/host_crash.h"

namespace brokerlab::zookeeper {
namespace {

// As in Kafka, a large decision is not atomic. The next controller decides the missing part again.
constexpr std::size_t kOpsPerTransaction = 500;
constexpr std::size_t kLargePayloadBytes = 1024;  // A larger payload starts a new transaction.

bool any_child(const std::string& /*name*/) { return true; }

BrokerId broker_named(std::string_view name) {
  return static_cast<BrokerId>(parse_integer(name).value_or(raw(kNoBroker)));
}

bool is_at_or_under(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || path[parent.size()] == '/');
}

// Those of the records that have the type `Wanted`, in order.
template <class Wanted>
std::vector<const Wanted*> only(const MetadataRecords& records) {
  std::vector<const Wanted*> found;
  for (const MetadataRecord& record : records) {
    if (const auto* wanted = std::get_if<Wanted>(&record)) found.push_back(wanted);
  }
  return found;
}

template <class Wanted>
std::set<std::string> topics_with(const MetadataRecords& records) {
  std::set<std::string> names;
  for (const Wanted* record : only<Wanted>(records)) names.insert(record->partition.topic);
  return names;
}

shm::Op set_topic(const MetadataImage& image, const std::string& name) {
  const TopicImage& topic = image.topics.at(name);
  TopicInfo info{topic.id};
  for (const PartitionImage& partition : topic.partitions)
    info.partitions.push_back(partition.assignment);
  return set_node(znode::topic(name), znode::encode_topic(info), shm::kAnyVersion);
}

}  // namespace

void ControllerStore::read_children(const std::string& parent,
                                    std::function<bool(const std::string&)> wanted,
                                    std::function<void(Children)> done) {
  const auto read_each = [this, parent, wanted, done](Readings listing) {
    std::vector<std::string> names = std::move(listing[0].children);
    std::erase_if(names, std::not_fn(wanted));
    std::vector<Read> reads;
    reads.reserve(names.size());
    for (const std::string& name : names) {
      reads.push_back({znode::child(parent, name), Read::What::kData, true});
    }
    platform_.registry.read(std::move(reads), lifetime_.guard([names, done](Readings readings) {
      Children children;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (readings[i].exists) children[names[i]] = std::move(readings[i]);
      }
      done(std::move(children));
    }));
  };
  platform_.registry.read({{parent, Read::What::kChildren, true}}, lifetime_.guard(read_each));
}

void ControllerStore::read_brokers(std::function<void(Registrations)> done) {
  read_children(znode::kBrokerIds, any_child, [this, done](const Children& children) {
    Registrations registrations;
    for (const auto& [name, node] : children) {
      const MetadataRecords records =
          records_in(znode::child(znode::kBrokerIds, name), node.data, node.stat, image_);
      for (const auto* record : only<RegisterBrokerRecord>(records)) {
        registrations[record->broker.id] = {record->broker, node.cause};
      }
    }
    done(std::move(registrations));
  });
}

void ControllerStore::read_new_topics(std::function<void(NewTopics)> done) {
  const auto is_new = [this](const std::string& name) { return !image_.is_name_taken(name); };
  read_children(znode::kTopics, is_new, [this, done](const Children& children) {
    NewTopics topics;
    for (const auto& [name, node] : children) {
      MetadataRecords records = records_in(znode::topic(name), node.data, node.stat, image_);
      if (!records.empty()) topics[name] = {std::move(records), node.cause};
    }
    read_states(std::move(topics), done);
  });
}

void ControllerStore::read_states(NewTopics topics, std::function<void(NewTopics)> done) {
  std::vector<TopicPartition> ids;
  std::vector<Read> reads;
  for (const auto& [name, topic] : topics) {
    for (const auto* record : only<PartitionRecord>(topic.records)) {
      ids.push_back(record->partition);
      reads.push_back({znode::partition_state(record->partition)});
    }
  }
  for (const auto& [name, topic] : topics)
    reads.push_back({znode::partitions(name), Read::What::kChildren});
  auto add_states = [this, ids = std::move(ids), topics = std::move(topics),
                     done](const Readings& nodes) mutable {
    for (std::size_t i = ids.size(); const auto& [name, topic] : topics) {
      const Reading& listing = nodes[i++];
      if (!listing.exists) continue;
      PartitionNodes& stored = partition_nodes_[name];
      stored.folders = {listing.children.begin(), listing.children.end()};
    }
    std::set<std::string> unreadable;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!nodes[i].exists) continue;
      partition_nodes_[ids[i].topic].states.insert(ids[i].index);
      MetadataRecords state =
          records_in(znode::partition_state(ids[i]), nodes[i].data, nodes[i].stat, image_);
      if (state.empty()) unreadable.insert(ids[i].topic);
      std::ranges::move(state, std::back_inserter(topics.at(ids[i].topic).records));
    }
    // To elect a first leader for such a partition could give up its records.
    for (const std::string& name : unreadable) topics.erase(name);
    done(std::move(topics));
  };
  platform_.registry.read(std::move(reads), lifetime_.guard(std::move(add_states)));
}

void ControllerStore::read_reachability(std::function<void(ReachabilityReports, EventId)> done) {
  read_children(znode::kReachability, any_child, [done](const Children& children) {
    ReachabilityReports reports;
    EventId latest = EventId::kNone;
    for (const auto& [name, node] : children) {
      reports[broker_named(name)] = znode::parse_reachability(node.data).value_or(BrokerList{});
      latest = std::max(latest, node.cause);
    }
    done(std::move(reports), latest);
  });
}

std::set<std::string> ControllerStore::sort_marks(const Reading& listing, bool may_delete) {
  std::set<std::string> topics;
  for (const std::string& name : listing.children) {
    if (image_.hidden_topics.contains(name)) continue;
    (may_delete && image_.topics.contains(name) ? topics : stray_marks_).insert(name);
  }
  return topics;
}

void ControllerStore::read_deletions(bool may_delete,
                                     std::function<void(std::set<std::string>, EventId)> done) {
  const auto on_read = [this, may_delete, done](const Readings& nodes) {
    found_marks_ = sort_marks(nodes[0], may_delete);
    done(found_marks_, nodes[0].cause);
  };
  platform_.registry.read({{znode::kDeleteTopics, Read::What::kChildren, true}},
                          lifetime_.guard(on_read));
}

void ControllerStore::read_remainder(std::function<void(MetadataRecords, bool)> done) {
  const auto on_read = [this, done](const Readings& nodes) {
    MetadataRecords records =
        records_in(znode::kProducerIdBlock, nodes[1].data, nodes[1].stat, image_);
    for (const std::string& name : sort_marks(nodes[0], true))
      records.emplace_back(HideTopicRecord{name});
    has_crash_mark_ = nodes[2].exists;
    done(std::move(records), has_crash_mark_);
  };
  platform_.registry.read({{znode::kDeleteTopics, Read::What::kChildren, true},
                           {znode::kProducerIdBlock},
                           {shm::kHostCrashedPath}},
                          lifetime_.guard(on_read));
}

ControllerStore::Subject ControllerStore::on_watch(const shm::Notification& notification) {
  const std::string_view path = notification.path;
  if (is_at_or_under(path, znode::kBrokerIds)) {
    if (notification.kind == shm::Notification::Kind::kDeleted) {
      departures_[broker_named(path.substr(path.rfind('/') + 1))] = notification.cause;
    }
    return Subject::kBrokers;
  }
  if (path == znode::kTopics) return Subject::kTopics;
  if (path == znode::kDeleteTopics) return Subject::kDeletions;
  return is_at_or_under(path, znode::kReachability) ? Subject::kReachability : Subject::kOther;
}

// Records about brokers need no write here: each broker creates its own znode, and its session
// deletes it.
void ControllerStore::write(const Decision& decision, std::function<void(shm::Code)> done) {
  const MetadataRecords& records = decision.records();
  Transactions transactions;
  // With this order, the next controller can finish the decision from any part that was stored.
  for (const std::string& name : topics_with<PartitionRecord>(records)) {
    add(transactions, {set_topic(image_, name)});
  }
  for (const auto* record : only<LeaderAndIsrRecord>(records)) add(transactions, ops_for(*record));
  for (const std::string& name : topics_with<AssignmentRecord>(records)) {
    add(transactions, {set_topic(image_, name)});
  }
  for (const auto* record : only<HideTopicRecord>(records)) {
    if (found_marks_.erase(record->topic) > 0) continue;
    add(transactions, {create_node(znode::deletion_mark(record->topic))});
  }
  for (const std::string& name : std::exchange(stray_marks_, {}))
    add(transactions, {delete_node(znode::deletion_mark(name))});
  for (const auto* record : only<RemoveTopicRecord>(records))
    add_removal(transactions, record->topic);
  for (const auto* record : only<ProducerIdsRecord>(records)) {
    add(transactions,
        {set_node(znode::kProducerIdBlock, znode::encode_producer_ids(*record), shm::kAnyVersion)});
  }
  if (std::exchange(has_crash_mark_, false))
    add(transactions, {delete_node(shm::kHostCrashedPath)});
  std::ranges::reverse(transactions);
  write_in_turn(std::move(transactions), decision.cause, std::move(done));
}

std::vector<shm::Op> ControllerStore::ops_for(const LeaderAndIsrRecord& record) {
  const TopicPartition& id = record.partition;
  std::string payload = znode::encode_partition_state(record.state);
  const std::int32_t version = raw(record.state.partition_epoch);
  if (version > 0) return {set_node(znode::partition_state(id), std::move(payload), version - 1)};
  std::vector<shm::Op> ops;
  if (!partition_nodes_.contains(id.topic)) ops.push_back(create_node(znode::partitions(id.topic)));
  PartitionNodes& stored = partition_nodes_[id.topic];
  if (stored.folders.insert(std::to_string(id.index)).second)
    ops.push_back(create_node(znode::partition(id)));
  stored.states.insert(id.index);
  ops.push_back(create_node(znode::partition_state(id), std::move(payload)));
  return ops;
}

void ControllerStore::add_removal(Transactions& transactions, const std::string& name) {
  if (const auto stored = partition_nodes_.extract(name)) {
    for (const std::int32_t index : stored.mapped().states)
      add(transactions, {delete_node(znode::partition_state({name, index}))});
    for (const std::string& folder : stored.mapped().folders)
      add(transactions, {delete_node(znode::child(znode::partitions(name), folder))});
    add(transactions, {delete_node(znode::partitions(name))});
  }
  add(transactions,
      {delete_node(znode::topic(name)), delete_node(znode::config(znode::topic_entity(name))),
       delete_node(znode::deletion_mark(name))});
}

// `ops` stay together in one transaction.
void ControllerStore::add(Transactions& transactions, std::vector<shm::Op> ops) const {
  const bool is_large = ops.front().data.size() > kLargePayloadBytes;
  if (transactions.empty() || transactions.back().size() >= kOpsPerTransaction || is_large) {
    transactions.push_back({check_version(znode::kControllerEpoch, epoch_node_version_)});
  }
  for (shm::Op& op : ops) transactions.back().push_back(std::move(op));
}

// It writes the transactions from the back of the list, and stops at the first that is refused.
void ControllerStore::write_in_turn(Transactions transactions, EventId cause,
                                    std::function<void(shm::Code)> done) {
  if (transactions.empty()) return done(shm::Code::kOk);
  std::vector<shm::Op> ops = std::move(transactions.back());
  transactions.pop_back();
  auto go_on = [this, rest = std::move(transactions), cause, done](const auto& outcome) mutable {
    if (outcome.code != shm::Code::kOk) return done(outcome.code);
    write_in_turn(std::move(rest), cause, done);
  };
  platform_.registry.write(std::move(ops), cause, lifetime_.guard(std::move(go_on)));
}

}  // namespace brokerlab::zookeeper
