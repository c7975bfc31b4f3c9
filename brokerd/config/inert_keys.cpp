// The settings of Kafka 3.9.1 and 4.4.0 that config_keys.cpp does not list. They are accepted, so
// that a real server.properties works, and their values are checked, but they have no effect.
// tests/clients/test_setting_values.py compares these rows with Kafka.
#include <algorithm>
#include <vector>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"

namespace brokerlab {
namespace {

using Form = ConfigKey::Form;
using Type = ConfigKey::Type;

// Each key is written NAME[/NAME-FOR-A-TOPIC][=DEFAULT], with a default if conflicts.cpp needs it.
struct KeysOfOneKind {
  ConfigKey kind;
  std::string_view keys;
};

constexpr KeysOfOneKind kInertKeys[] = {
    // Changeable while running.
    {{.type = Type::kBoolean, .dynamic = true},
     "log.message.downconversion.enable/message.downconversion.enable "
     "log.preallocate/preallocate"},
    {{.type = Type::kDouble, .dynamic = true},
     "log.cleaner.io.buffer.load.factor log.cleaner.io.max.bytes.per.second "
     "sasl.kerberos.ticket.renew.jitter sasl.kerberos.ticket.renew.window.factor "
     "sasl.login.refresh.window.factor sasl.login.refresh.window.jitter"},
    {{.type = Type::kInt, .dynamic = true}, "num.replica.fetchers=1"},
    {{.type = Type::kInt, .min = -131072, .max = 22, .dynamic = true},
     "compression.zstd.level/compression.zstd.level"},
    {{.type = Type::kInt, .min = 0, .dynamic = true},
     "log.cleaner.io.buffer.size log.cleaner.threads=1 max.connection.creation.rate "
     "max.connections max.connections.per.ip=2147483647"},
    {{.type = Type::kInt, .min = 1, .dynamic = true},
     "background.threads=10 num.io.threads=8 num.network.threads=3 "
     "num.recovery.threads.per.data.dir=1 remote.fetch.max.wait.ms"},
    {{.type = Type::kInt, .min = 1, .max = 17, .dynamic = true},
     "compression.lz4.level/compression.lz4.level"},
    {{.type = Type::kInt, .min = 1, .max = 9, .form = Form::kOrMinusOne, .dynamic = true},
     "compression.gzip.level/compression.gzip.level"},
    {{.type = Type::kInt, .min = 4, .dynamic = true},
     "log.index.size.max.bytes/segment.index.bytes"},
    {{.type = Type::kList, .form = Form::kClassNames, .dynamic = true}, "metric.reporters"},
    {{.type = Type::kList, .dynamic = true},
     "sasl.enabled.mechanisms sasl.kerberos.principal.to.local.rules "
     "ssl.cipher.suites ssl.enabled.protocols"},
    {{.type = Type::kLong, .dynamic = true},
     "log.cleaner.dedupe.buffer.size=134217728 sasl.kerberos.min.time.before.relogin"},
    {{.type = Type::kLong, .min = -2, .dynamic = true},
     "log.local.retention.bytes/local.retention.bytes=-2 "
     "log.local.retention.ms/local.retention.ms=-2"},
    {{.type = Type::kLong, .min = 0, .dynamic = true},
     "log.roll.jitter.ms/segment.jitter.ms log.segment.delete.delay.ms/file.delete.delay.ms "
     "replica.alter.log.dirs.io.max.bytes.per.second"},
    {{.type = Type::kLong, .min = 1, .dynamic = true},
     "remote.log.index.file.cache.total.size.bytes remote.log.manager.copy.max.bytes.per.second "
     "remote.log.manager.fetch.max.bytes.per.second"},
    {{.type = Type::kShort, .dynamic = true},
     "sasl.login.refresh.buffer.seconds sasl.login.refresh.min.period.seconds"},
    {{.type = Type::kString, .dynamic = true},
     "sasl.jaas.config sasl.kerberos.kinit.cmd sasl.kerberos.service.name "
     "sasl.mechanism.inter.broker.protocol ssl.endpoint.identification.algorithm "
     "ssl.key.password ssl.keymanager.algorithm ssl.keystore.certificate.chain ssl.keystore.key "
     "ssl.keystore.location ssl.keystore.password ssl.keystore.type ssl.protocol ssl.provider "
     "ssl.secure.random.implementation ssl.trustmanager.algorithm ssl.truststore.certificates "
     "ssl.truststore.location ssl.truststore.password ssl.truststore.type"},
    {{.type = Type::kString, .choices = "required,requested,none", .dynamic = true},
     "ssl.client.auth"},
    {{.type = Type::kString, .form = Form::kClassName, .dynamic = true},
     "principal.builder.class ssl.engine.factory.class"},
    {{.type = Type::kString, .form = Form::kHostLimits, .dynamic = true},
     "max.connections.per.ip.overrides"},

    // Read at start.
    {{.type = Type::kList, .form = Form::kClassNames}, "group.consumer.assignors"},
    {{.type = Type::kBoolean},
     "auto.include.jmx.reporter eligible.leader.replicas.enable group.coordinator.new.enable "
     "group.share.enable remote.log.storage.system.enable ssl.allow.dn.changes "
     "ssl.allow.san.changes unstable.api.versions.enable unstable.feature.versions.enable "
     "zookeeper.metadata.migration.enable zookeeper.set.acl zookeeper.ssl.client.enable "
     "zookeeper.ssl.crl.enable zookeeper.ssl.ocsp.enable"},
    {{.type = Type::kDouble, .form = Form::kUpToHalf}, "remote.log.manager.task.retry.jitter"},
    {{.type = Type::kInt},
     "broker.heartbeat.interval.ms broker.session.timeout.ms controller.quorum.append.linger.ms "
     "controller.quorum.election.backoff.max.ms controller.quorum.election.timeout.ms "
     "controller.quorum.fetch.timeout.ms controller.quorum.request.timeout.ms "
     "controller.quorum.retry.backoff.ms delete.records.purgatory.purge.interval.requests "
     "fetch.purgatory.purge.interval.requests initial.broker.registration.timeout.ms node.id "
     "num.replica.alter.log.dirs.threads producer.purgatory.purge.interval.requests "
     "replica.socket.receive.buffer.bytes sasl.login.connect.timeout.ms "
     "sasl.login.read.timeout.ms sasl.oauthbearer.clock.skew.seconds "
     "sasl.server.max.receive.size socket.receive.buffer.bytes socket.send.buffer.bytes"},
    {{.type = Type::kInt, .min = 0},
     "connection.failed.authentication.delay.ms=100 group.coordinator.append.linger.ms "
     "log.flush.offset.checkpoint.interval.ms log.flush.start.offset.checkpoint.interval.ms "
     "log.roll.jitter.hours max.incremental.fetch.session.cache.slots "
     "metadata.max.idle.interval.ms remote.log.metadata.custom.metadata.max.bytes"},
    {{.type = Type::kInt, .min = 0, .max = 4}, "offsets.topic.compression.codec"},
    {{.type = Type::kInt, .min = 1},
     "alter.log.dirs.replication.quota.window.num "
     "alter.log.dirs.replication.quota.window.size.seconds controller.quota.window.num "
     "controller.quota.window.size.seconds group.consumer.heartbeat.interval.ms=5000 "
     "group.consumer.max.heartbeat.interval.ms=15000 group.consumer.max.session.timeout.ms=60000 "
     "group.consumer.max.size group.consumer.min.heartbeat.interval.ms=5000 "
     "group.consumer.min.session.timeout.ms=45000 group.consumer.session.timeout.ms=45000 "
     "group.coordinator.threads group.share.heartbeat.interval.ms=5000 "
     "group.share.max.heartbeat.interval.ms=15000 group.share.max.session.timeout.ms=60000 "
     "group.share.min.heartbeat.interval.ms=5000 group.share.min.session.timeout.ms=45000 "
     "group.share.session.timeout.ms=45000 kafka.metrics.polling.interval.secs "
     "max.request.partition.size.limit metrics.num.samples offsets.load.buffer.size "
     "queued.max.requests quota.window.num quota.window.size.seconds "
     "remote.log.manager.copy.quota.window.num remote.log.manager.copy.quota.window.size.seconds "
     "remote.log.manager.fetch.quota.window.num "
     "remote.log.manager.fetch.quota.window.size.seconds remote.log.manager.thread.pool.size "
     "remote.log.reader.max.pending.tasks remote.log.reader.threads replication.quota.window.num "
     "replication.quota.window.size.seconds socket.listen.backlog.size telemetry.max.bytes "
     "transaction.state.log.load.buffer.size zookeeper.max.in.flight.requests "
     "zookeeper.metadata.migration.min.batch.size"},
    {{.type = Type::kInt, .min = 1, .form = Form::kOrMinusOne},
     "remote.log.manager.copier.thread.pool.size remote.log.manager.expiration.thread.pool.size"},
    {{.type = Type::kInt, .min = 100, .max = 10000}, "group.share.partition.max.record.locks"},
    {{.type = Type::kInt, .min = 1000, .max = 30000},
     "group.share.min.record.lock.duration.ms=15000"},
    {{.type = Type::kInt, .min = 1000, .max = 60000}, "group.share.record.lock.duration.ms=30000"},
    {{.type = Type::kInt, .min = 1024}, "password.encoder.iterations"},
    {{.type = Type::kInt, .min = 12}, "metadata.log.segment.bytes metadata.log.segment.min.bytes"},
    {{.type = Type::kInt, .min = 2, .max = 10}, "group.share.delivery.count.limit"},
    {{.type = Type::kInt, .min = 30000, .max = 3600000},
     "group.share.max.record.lock.duration.ms=60000"},
    {{.type = Type::kInt, .min = 8}, "password.encoder.key.length"},
    {{.type = Type::kList},
     "kafka.metrics.reporters sasl.oauthbearer.expected.audience "
     "zookeeper.ssl.cipher.suites zookeeper.ssl.enabled.protocols"},
    {{.type = Type::kList, .choices = "broker,controller"}, "process.roles"},
    {{.type = Type::kList, .choices = "consumer,classic,share,unknown"},
     "group.coordinator.rebalance.protocols=classic"},
    {{.type = Type::kList, .form = Form::kAddresses}, "controller.quorum.bootstrap.servers"},
    {{.type = Type::kList, .form = Form::kVoters}, "controller.quorum.voters"},
    {{.type = Type::kLong},
     "connections.max.reauth.ms metadata.log.segment.ms metadata.max.retention.bytes "
     "metadata.max.retention.ms queued.max.request.bytes=-1 sasl.login.retry.backoff.max.ms "
     "sasl.login.retry.backoff.ms sasl.oauthbearer.jwks.endpoint.refresh.ms "
     "sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms "
     "sasl.oauthbearer.jwks.endpoint.retry.backoff.ms socket.connection.setup.timeout.max.ms "
     "socket.connection.setup.timeout.ms"},
    {{.type = Type::kLong, .min = 0},
     "metadata.log.max.snapshot.interval.ms server.max.startup.time.ms"},
    {{.type = Type::kLong, .min = 1},
     "delegation.token.expiry.check.interval.ms delegation.token.expiry.time.ms "
     "delegation.token.max.lifetime.ms log.dir.failure.timeout.ms "
     "metadata.log.max.record.bytes.between.snapshots metrics.sample.window.ms "
     "remote.log.manager.task.interval.ms remote.log.manager.task.retry.backoff.max.ms "
     "remote.log.manager.task.retry.backoff.ms unclean.leader.election.interval.ms"},
    {{.type = Type::kShort, .min = -1}, "offsets.commit.required.acks=-1"},
    {{.type = Type::kShort, .min = 1, .max = 100}, "group.share.max.groups"},
    {{.type = Type::kShort, .min = 10, .max = 1000}, "group.share.max.size"},
    {{.type = Type::kString},
     "authorizer.class.name controller.listener.names "
     "delegation.token.master.key delegation.token.secret.key early.start.listeners "
     "metadata.log.dir password.encoder.cipher.algorithm "
     "password.encoder.keyfactory.algorithm password.encoder.old.secret password.encoder.secret "
     "remote.log.metadata.manager.class.path remote.log.storage.manager.class.path "
     "sasl.mechanism.controller.protocol sasl.oauthbearer.expected.issuer "
     "sasl.oauthbearer.jwks.endpoint.url sasl.oauthbearer.scope.claim.name "
     "sasl.oauthbearer.sub.claim.name sasl.oauthbearer.token.endpoint.url security.providers "
     "ssl.principal.mapping.rules zookeeper.clientCnxnSocket "
     "zookeeper.ssl.endpoint.identification.algorithm zookeeper.ssl.keystore.location "
     "zookeeper.ssl.keystore.password zookeeper.ssl.keystore.type zookeeper.ssl.protocol "
     "zookeeper.ssl.truststore.location zookeeper.ssl.truststore.password "
     "zookeeper.ssl.truststore.type"},
    {{.type = Type::kString,
      .choices = "DISABLED,DOWNGRADE,UPGRADE,BIDIRECTIONAL",
      .form = Form::kAnyCase},
     "group.consumer.migration.policy"},
    {{.type = Type::kString, .choices = "INFO,DEBUG,TRACE", .form = Form::kAnyCase},
     "metrics.recording.level"},
    {{.type = Type::kString, .form = Form::kClassName},
     "alter.config.policy.class.name client.quota.callback.class create.topic.policy.class.name "
     "sasl.client.callback.handler.class sasl.login.callback.handler.class sasl.login.class "
     "sasl.server.callback.handler.class"},
    {{.type = Type::kString, .form = Form::kNotEmpty},
     "remote.log.metadata.manager.class.name remote.log.metadata.manager.impl.prefix "
     "remote.log.metadata.manager.listener.name remote.log.storage.manager.class.name "
     "remote.log.storage.manager.impl.prefix"},
    {{.type = Type::kString, .form = Form::kVersion},
     "inter.broker.protocol.version log.message.format.version/message.format.version"},

    // Only for topics.
    {{.type = Type::kBoolean},
     "/remote.log.copy.disable /remote.log.delete.on.disable /remote.storage.enable"},
};

// What Kafka 4.4 adds to the table above, or has differently.
constexpr KeysOfOneKind kInertKraftKeys[] = {
    // Changeable while running.
    {{.type = Type::kBoolean, .dynamic = true},
     "errors.deadletterqueue.auto.create.topics.enable follower.fetch.last.tiered.offset.enable"},
    {{.type = Type::kInt, .min = 1, .dynamic = true},
     "num.recovery.threads.per.data.dir=2 num.replica.fetchers=1 "
     "remote.log.manager.copier.thread.pool.size remote.log.manager.expiration.thread.pool.size "
     "remote.log.reader.threads"},
    {{.type = Type::kInt, .min = 1, .max = 2147483639, .dynamic = true},
     "max.decompressed.message.bytes/max.decompressed.message.bytes"},
    {{.type = Type::kInt, .min = 524288, .dynamic = true},
     "group.coordinator.cached.buffer.max.bytes"},
    {{.type = Type::kList, .dynamic = true}, "config.providers cordoned.log.dirs"},
    {{.type = Type::kLong, .min = -1, .dynamic = true},
     "log.remote.copy.lag.bytes/remote.copy.lag.bytes log.remote.copy.lag.ms/remote.copy.lag.ms"},
    {{.type = Type::kString, .dynamic = true}, "errors.deadletterqueue.topic.name.prefix"},

    // Read at start.
    {{.type = Type::kBoolean}, "controller.quorum.auto.join.enable"},
    {{.type = Type::kInt}, "internal.metadata.max.batch.size.in.bytes"},
    {{.type = Type::kInt, .min = -1}, "group.coordinator.append.linger.ms"},
    {{.type = Type::kInt, .min = 0},
     "controller.quorum.append.linger.ms "
     "controller.quorum.election.backoff.max.ms"},
    {{.type = Type::kInt, .min = 1},
     "controller.quorum.fetch.max.bytes "
     "controller.quorum.fetch.snapshot.max.bytes group.coordinator.background.threads"},
    {{.type = Type::kInt, .min = 1, .max = 1000}, "group.share.max.size"},
    {{.type = Type::kInt, .min = 1000, .max = 3600000},
     "group.share.record.lock.duration.ms=30000"},
    {{.type = Type::kList, .choices = "consumer,classic,share,streams"},
     "group.coordinator.rebalance.protocols=classic"},
    {{.type = Type::kLong}, "internal.metadata.delete.delay.millis"},
    {{.type = Type::kLong, .min = 0}, "controller.performance.always.log.threshold.ms"},
    {{.type = Type::kLong, .min = 100}, "controller.performance.sample.period.ms"},

    // Only for topics.
    {{.type = Type::kBoolean}, "/errors.deadletterqueue.group.enable"},
};

// Plug-ins have settings of their own, with names that begin so, and with any values.
constexpr std::string_view kOpenPrefixes =
    "controller.quorum. delegation.token. group.consumer. group.share. kafka.metrics. metadata. "
    "metrics. password.encoder. quota. remote. rlmm. rsm. sasl. share. ssl. transaction. "
    "transactional. zookeeper.ssl.";
constexpr std::string_view kOpenKraftPrefixes = "config.providers. group.streams.";
constexpr ConfigKey kPlugInKey{.type = Type::kString, .dynamic = true};

std::vector<ConfigKey> keys_in(std::span<const KeysOfOneKind> table) {
  std::vector<ConfigKey> all;
  for (const auto& [kind, entries] : table) {
    for (const std::string_view entry : split(entries, ' ')) {
      const std::vector<std::string_view> sides = split(entry, '=');
      const std::vector<std::string_view> names = split(sides[0], '/');
      ConfigKey& key = all.emplace_back(kind);
      key.name = names[0];
      if (names.size() > 1) key.topic_name = names[1];
      if (sides.size() > 1) key.default_value = sides[1];
    }
  }
  return all;
}

const ConfigKey* find_inert_key(std::string_view ConfigKey::*column, std::string_view name,
                                ClusterMode mode) {
  if (mode == ClusterMode::kKraft) {
    static const std::vector<ConfigKey> kraft_keys = keys_in(kInertKraftKeys);
    if (const ConfigKey* key = find_key(kraft_keys, column, name)) return key;
    if (is_gone_with_kraft(name)) return nullptr;
  }
  static const std::vector<ConfigKey> keys = keys_in(kInertKeys);
  return find_key(keys, column, name);
}

}  // namespace

const ConfigKey* find_any_broker_key(std::string_view name, ClusterMode mode) {
  if (const ConfigKey* key = find_broker_key(name, mode)) return key;
  // The one name with capitals, which a properties file loses here.
  if (name == "zookeeper.clientcnxnsocket") name = "zookeeper.clientCnxnSocket";
  if (const ConfigKey* key = find_inert_key(&ConfigKey::name, name, mode)) return key;
  if (describe_removed_key(name, mode)) return nullptr;
  const auto is_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const bool is_open = std::ranges::any_of(split(kOpenPrefixes, ' '), is_prefix) ||
                       (mode == ClusterMode::kKraft &&
                        std::ranges::any_of(split(kOpenKraftPrefixes, ' '), is_prefix));
  return is_open ? &kPlugInKey : nullptr;
}

const ConfigKey* find_any_topic_key(std::string_view name, ClusterMode mode) {
  const ConfigKey* key = find_topic_key(name, mode);
  return key != nullptr ? key : find_inert_key(&ConfigKey::topic_name, name, mode);
}

bool is_inert_broker_key(std::string_view name, ClusterMode mode) {
  return find_broker_key(name, mode) != find_any_broker_key(name, mode);
}

bool is_inert_topic_key(std::string_view name, ClusterMode mode) {
  return find_topic_key(name, mode) != find_any_topic_key(name, mode);
}

}  // namespace brokerlab
