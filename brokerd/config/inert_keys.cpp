// The names of Kafka 3.9's settings. One that config_keys.cpp does not list is accepted, so that a
// real server.properties works, but has no effect.
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"

namespace brokerlab {
namespace {

// A name that ends in a dot stands for all that begin so.
constexpr std::string_view kKafkaBrokerKeys =
    "advertised.listeners alter.config.policy.class.name "
    "alter.log.dirs.replication.quota.window.num "
    "alter.log.dirs.replication.quota.window.size.seconds authorizer.class.name "
    "auto.create.topics.enable auto.include.jmx.reporter auto.leader.rebalance.enable "
    "background.threads broker.heartbeat.interval.ms broker.id broker.id.generation.enable "
    "broker.rack broker.session.timeout.ms client.quota.callback.class compression.gzip.level "
    "compression.lz4.level compression.type compression.zstd.level "
    "connection.failed.authentication.delay.ms connections.max.idle.ms connections.max.reauth.ms "
    "control.plane.listener.name controlled.shutdown.enable controlled.shutdown.max.retries "
    "controlled.shutdown.retry.backoff.ms controller.listener.names controller.quorum. "
    "controller.quota.window.num controller.quota.window.size.seconds "
    "controller.socket.timeout.ms create.topic.policy.class.name default.replication.factor "
    "delegation.token. delete.records.purgatory.purge.interval.requests delete.topic.enable "
    "early.start.listeners eligible.leader.replicas.enable fetch.max.bytes "
    "fetch.purgatory.purge.interval.requests group.consumer. group.coordinator.append.linger.ms "
    "group.coordinator.new.enable group.coordinator.rebalance.protocols group.coordinator.threads "
    "group.initial.rebalance.delay.ms group.max.session.timeout.ms group.max.size "
    "group.min.session.timeout.ms group.share. initial.broker.registration.timeout.ms "
    "inter.broker.listener.name inter.broker.protocol.version kafka.metrics. "
    "leader.imbalance.check.interval.seconds leader.imbalance.per.broker.percentage "
    "listener.security.protocol.map listeners log.cleaner.backoff.ms "
    "log.cleaner.dedupe.buffer.size log.cleaner.delete.retention.ms log.cleaner.enable "
    "log.cleaner.io.buffer.load.factor log.cleaner.io.buffer.size "
    "log.cleaner.io.max.bytes.per.second log.cleaner.max.compaction.lag.ms "
    "log.cleaner.min.cleanable.ratio log.cleaner.min.compaction.lag.ms log.cleaner.threads "
    "log.cleanup.policy log.dir log.dir.failure.timeout.ms log.dirs log.flush.interval.messages "
    "log.flush.interval.ms log.flush.offset.checkpoint.interval.ms "
    "log.flush.scheduler.interval.ms log.flush.start.offset.checkpoint.interval.ms "
    "log.index.interval.bytes log.index.size.max.bytes log.initial.task.delay.ms "
    "log.local.retention.bytes log.local.retention.ms log.message.downconversion.enable "
    "log.message.format.version log.message.timestamp.after.max.ms "
    "log.message.timestamp.before.max.ms log.message.timestamp.difference.max.ms "
    "log.message.timestamp.type log.preallocate log.retention.bytes "
    "log.retention.check.interval.ms log.retention.hours log.retention.minutes log.retention.ms "
    "log.roll.hours log.roll.jitter.hours log.roll.jitter.ms log.roll.ms log.segment.bytes "
    "log.segment.delete.delay.ms max.connection.creation.rate max.connections "
    "max.connections.per.ip max.connections.per.ip.overrides "
    "max.incremental.fetch.session.cache.slots max.request.partition.size.limit message.max.bytes "
    "metadata. metric.reporters metrics. min.insync.replicas node.id num.io.threads "
    "num.network.threads num.partitions num.recovery.threads.per.data.dir "
    "num.replica.alter.log.dirs.threads num.replica.fetchers offset.metadata.max.bytes "
    "offsets.commit.required.acks offsets.commit.timeout.ms offsets.load.buffer.size "
    "offsets.retention.check.interval.ms offsets.retention.minutes "
    "offsets.topic.compression.codec offsets.topic.num.partitions "
    "offsets.topic.replication.factor offsets.topic.segment.bytes password.encoder. "
    "principal.builder.class process.roles producer.id.expiration.check.interval.ms "
    "producer.id.expiration.ms producer.purgatory.purge.interval.requests "
    "queued.max.request.bytes queued.max.requests quota. remote. replica.fetch.backoff.ms "
    "replica.fetch.max.bytes replica.fetch.min.bytes replica.fetch.response.max.bytes "
    "replica.fetch.wait.max.ms replica.high.watermark.checkpoint.interval.ms "
    "replica.lag.time.max.ms replica.selector.class replica.socket.receive.buffer.bytes "
    "replica.socket.timeout.ms replication.quota.window.num replication.quota.window.size.seconds "
    "request.timeout.ms reserved.broker.max.id rlmm. sasl. security.inter.broker.protocol "
    "security.providers server.max.startup.time.ms share. socket.connection.setup.timeout.max.ms "
    "socket.connection.setup.timeout.ms socket.listen.backlog.size socket.receive.buffer.bytes "
    "socket.request.max.bytes socket.send.buffer.bytes ssl. telemetry.max.bytes transaction. "
    "transactional. unclean.leader.election.enable unclean.leader.election.interval.ms "
    "unstable.api.versions.enable unstable.feature.versions.enable zookeeper.clientCnxnSocket "
    "zookeeper.connect zookeeper.connection.timeout.ms zookeeper.max.in.flight.requests "
    "zookeeper.metadata.migration.enable zookeeper.metadata.migration.min.batch.size "
    "zookeeper.session.timeout.ms zookeeper.set.acl zookeeper.ssl. ";

constexpr std::string_view kKafkaTopicKeys =
    "cleanup.policy compression.gzip.level compression.lz4.level compression.type "
    "compression.zstd.level delete.retention.ms file.delete.delay.ms flush.messages flush.ms "
    "follower.replication.throttled.replicas index.interval.bytes "
    "leader.replication.throttled.replicas local.retention.bytes local.retention.ms "
    "max.compaction.lag.ms max.message.bytes message.downconversion.enable message.format.version "
    "message.timestamp.after.max.ms message.timestamp.before.max.ms "
    "message.timestamp.difference.max.ms message.timestamp.type min.cleanable.dirty.ratio "
    "min.compaction.lag.ms min.insync.replicas preallocate remote.log.copy.disable "
    "remote.log.delete.on.disable remote.storage.enable retention.bytes retention.ms "
    "segment.bytes segment.index.bytes segment.jitter.ms segment.ms "
    "unclean.leader.election.enable ";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::any_of(split(trim(list), ' '), [&](std::string_view listed) {
    return listed.ends_with('.') ? name.starts_with(listed) : name == listed;
  });
}

}  // namespace

bool is_inert_broker_key(std::string_view name) {
  return find_broker_key(name) == nullptr && is_listed(kKafkaBrokerKeys, name);
}

bool is_inert_topic_key(std::string_view name) {
  return find_topic_key(name) == nullptr && is_listed(kKafkaTopicKeys, name);
}

}  // namespace brokerlab
