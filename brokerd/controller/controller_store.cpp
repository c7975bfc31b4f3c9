#include "brokerd/controller/controller_store.h"

#include "brokerd/base/text.h"
#include "shm/host_crash.h"

namespace brokerlab {
namespace {

// Like Kafka's, a large decision is not atomic. A successor makes up for the part that is missing.
constexpr std::size_t kOpsPerTransaction = 500;
constexpr std::size_t kLargePayloadBytes = 1024;  // A larger one begins a transaction.

bool any_child(const std::string& /*name*/) { return true; }

BrokerId broker_named(std::string_view name) {
  return static_cast<BrokerId>(parse_integer(name).value_or(raw(kNoBroker)));
}

bool is_at_or_under(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || path[parent.size()] == '/');
}

shm::Op set_topic(const ClusterState& cluster, const std::string& name) {
  const ClusterState::Topic& topic =
      cluster.topics.contains(name) ? cluster.topics.at(name) : cluster.deletions.at(name).topic;
  TopicInfo info{topic.id};
  for (const PartitionInfo& partition : topic.partitions)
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
      reads.push_back({std::string(parent).append("/").append(name), Read::What::kData, true});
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
  read_children(znode::kBrokerIds, any_child, [done](const Children& children) {
    Registrations registrations;
    for (const auto& [name, node] : children) {
      const auto broker = znode::parse_broker(broker_named(name), node.data, node.stat.czxid);
      if (broker) registrations[broker->id] = {*broker, node.cause};
    }
    done(std::move(registrations));
  });
}

void ControllerStore::read_new_topics(const ClusterState& known, std::function<void(Topics)> done) {
  const auto is_new = [&known](const std::string& name) {
    return !known.topics.contains(name) && !known.deletions.contains(name);
  };
  read_children(znode::kTopics, is_new, [this, done](const Children& children) {
    Topics topics;
    for (const auto& [name, node] : children) {
      const auto info = znode::parse_topic(node.data);
      if (!info) continue;
      ClusterState::Topic& topic = topics[name] = {.id = info->id};
      for (const Assignment& assignment : info->partitions) {
        const auto index = static_cast<std::int32_t>(topic.partitions.size());
        topic.partitions.push_back({{name, index}, assignment, std::nullopt, node.cause});
      }
    }
    read_states(std::move(topics), done);
  });
}

void ControllerStore::read_states(Topics topics, std::function<void(Topics)> done) {
  std::vector<Read> reads;
  for (const auto& [name, topic] : topics) {
    for (const auto& partition : topic.partitions)
      reads.push_back({znode::partition_state(partition.id)});
  }
  auto fill_in = [this, topics = std::move(topics), done](const Readings& readings) mutable {
    auto node = readings.begin();
    for (auto& [name, topic] : topics) {
      for (PartitionInfo& partition : topic.partitions) {
        if (node->exists) {
          partition.state = znode::parse_partition_state(node->data, node->stat.version);
          topics_with_states_.insert(name);
        }
        ++node;
      }
    }
    done(std::move(topics));
  };
  platform_.registry.read(std::move(reads), lifetime_.guard(std::move(fill_in)));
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

void ControllerStore::read_leftovers(std::function<void(Leftovers)> done) {
  const auto on_read = [done](const Readings& nodes) {
    const ProducerIdBlock block =
        znode::parse_producer_ids(nodes[1].data).value_or(ProducerIdBlock{});
    done({nodes[0].children, block.last + 1, nodes[2].exists});
  };
  platform_.registry.read({{znode::kDeleteTopics, Read::What::kChildren},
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
  return is_at_or_under(path, znode::kReachability) ? Subject::kReachability : Subject::kOther;
}

void ControllerStore::write(const Decision& decision, std::function<void(shm::Code)> done) {
  Transactions transactions;
  // In this order, a successor can finish whatever part is recorded.
  for (const std::string& name : decision.grown)
    add(transactions, {set_topic(decision.cluster, name)});
  for (const Decision::StateRecord& record : decision.states) add(transactions, ops_for(record));
  for (const std::string& name : decision.reassigned)
    add(transactions, {set_topic(decision.cluster, name)});
  for (const std::string& name : decision.marked)
    add(transactions, {create_node(znode::deletion_mark(name))});
  for (const auto& [name, topic] : decision.removed) add_removal(transactions, name, topic);
  if (const auto& block = decision.producer_ids) {
    add(transactions,
        {set_node(znode::kProducerIdBlock, znode::encode_producer_ids(*block), shm::kAnyVersion)});
  }
  if (decision.stepped_past_host_crash) add(transactions, {delete_node(shm::kHostCrashedPath)});
  std::ranges::reverse(transactions);
  write_in_turn(std::move(transactions), decision.cause, std::move(done));
}

std::vector<shm::Op> ControllerStore::ops_for(const Decision::StateRecord& record) {
  const TopicPartition& id = record.partition;
  std::string payload = znode::encode_partition_state(record.state);
  const std::int32_t version = raw(record.state.partition_epoch);
  if (version > 0) return {set_node(znode::partition_state(id), std::move(payload), version - 1)};
  std::vector<shm::Op> ops;
  if (topics_with_states_.insert(id.topic).second)
    ops.push_back(create_node(znode::partitions(id.topic)));
  ops.push_back(create_node(znode::partition(id)));
  ops.push_back(create_node(znode::partition_state(id), std::move(payload)));
  return ops;
}

void ControllerStore::add_removal(Transactions& transactions, const std::string& name,
                                  const ClusterState::Topic& topic) {
  for (const PartitionInfo& partition : topic.partitions) {
    if (!partition.state) continue;
    add(transactions, {delete_node(znode::partition_state(partition.id)),
                       delete_node(znode::partition(partition.id))});
  }
  // With the last state, or a successor would find no state and yet this node.
  if (topics_with_states_.erase(name) > 0)
    transactions.back().push_back(delete_node(znode::partitions(name)));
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

// From the back of the list, up to the first refusal.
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

}  // namespace brokerlab
