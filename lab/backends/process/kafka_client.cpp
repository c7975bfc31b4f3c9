#include "lab/backends/process/kafka_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "brokerd/base/text.h"
#include "lab/backends/process/process_clock.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {
namespace {

constexpr int kDiagnosisWaitMs = 200;

// librdkafka's default under Kafka's own timing, and shorter in proportion to the session timeout.
Duration scaled_back_off(const TimeUnits& units, Milliseconds standard) {
  constexpr Duration kFullLengthSession = std::chrono::seconds(6);
  return standard * std::min(units.session, kFullLengthSession).count() /
         kFullLengthSession.count();
}

Properties common_settings(const ClientOptions& options) {
  const auto back_off = [&](int standard_ms) {
    return std::to_string(
        in_milliseconds(scaled_back_off(options.units, Milliseconds(standard_ms))));
  };
  return {{"bootstrap.servers", options.bootstrap},
          {"client.id", kClientId},
          {"debug", MigrationGate::kDebugContexts},
          {"allow.auto.create.topics", "false"},
          // Otherwise a new client may wait for a whole timeout on the one bootstrap broker that is
          // cut off.
          {"enable.sparse.connections", options.via ? "true" : "false"},
          {"socket.connection.setup.timeout.ms",
           std::to_string(std::max(1000, in_milliseconds(options.units.session)))},
          {"reconnect.backoff.ms", back_off(100)},
          {"reconnect.backoff.max.ms", back_off(500)},
          {"retry.backoff.ms", back_off(100)},
          {"topic.metadata.refresh.fast.interval.ms", back_off(250)},
          {"fetch.error.backoff.ms", back_off(250)}};
}

std::string_view text_between(std::string_view text, std::string_view before,
                              std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

std::optional<rd_kafka_resp_err_t> code_described_as(std::string_view description) {
  const rd_kafka_err_desc* known = nullptr;
  std::size_t count = 0;
  rd_kafka_get_err_descs(&known, &count);
  for (const rd_kafka_err_desc& entry : std::span(known, count)) {
    if (entry.desc != nullptr && description == entry.desc) return entry.code;
  }
  return std::nullopt;
}

}  // namespace

Error kafka_error(rd_kafka_resp_err_t code) {
  switch (code) {
    case RD_KAFKA_RESP_ERR__MSG_TIMED_OUT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE:
    case RD_KAFKA_RESP_ERR__PURGE_QUEUE:  // We purge only when a deadline of ours has passed.
    case RD_KAFKA_RESP_ERR__PURGE_INFLIGHT:
    case RD_KAFKA_RESP_ERR__QUEUE_FULL:
      return Error::kRequestTimedOut;
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
      return Error::kNetworkException;
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
      return Error::kUnknownTopicOrPartition;
    case RD_KAFKA_RESP_ERR__FENCED:
      return Error::kProducerFenced;
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
      return Error::kUnsupportedVersion;
    default:
      return code < 0 ? Error::kUnknownServerError : static_cast<Error>(code);
  }
}

KafkaClient::KafkaClient(const Context& context, const ClientOptions& options,
                         const Properties& settings, OnDelivery on_delivery)
    : options_(options), port_guard_(context), on_delivery_(std::move(on_delivery)) {
  std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)> conf(rd_kafka_conf_new(),
                                                                    rd_kafka_conf_destroy);
  configure(conf.get(), settings);
  std::array<char, 512> cause{};
  handle_ = rd_kafka_new(on_delivery_ ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER, conf.get(),
                         cause.data(), cause.size());
  if (handle_ == nullptr) {
    throw std::runtime_error(fmt::format("librdkafka cannot start: {}.", cause.data()));
  }
  (void)conf.release();  // The handle owns it now.
  topic_ = rd_kafka_topic_new(handle_, options.topic.c_str(), nullptr);
}

KafkaClient::~KafkaClient() {
  rd_kafka_topic_destroy(topic_);
  rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void KafkaClient::configure(rd_kafka_conf_t* conf, const Properties& settings) {
  Properties all = settings;
  all.merge(common_settings(options_));
  for (const auto& [key, value] : all) {
    std::array<char, 512> cause{};
    if (rd_kafka_conf_set(conf, key.c_str(), value.c_str(), cause.data(), cause.size()) !=
        RD_KAFKA_CONF_OK) {
      throw std::runtime_error(fmt::format("librdkafka refuses {}: {}", key, cause.data()));
    }
  }
  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_socket_cb(conf, [](int domain, int type, int protocol, void*) {
    return open_client_socket(domain, type, protocol);
  });
  rd_kafka_conf_set_connect_cb(
      conf, [](int socket, const sockaddr* address, int size, const char*, void* self) {
        return static_cast<KafkaClient*>(self)->port_guard_.connect(socket, address, size);
      });
  rd_kafka_conf_set_log_cb(
      conf, [](const rd_kafka_t* handle, int, const char* facility, const char* line) {
        static_cast<KafkaClient*>(rd_kafka_opaque(handle))->read_debug_line(facility, line);
      });
  if (!on_delivery_) return;
  rd_kafka_conf_set_dr_msg_cb(conf, [](rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
    static_cast<KafkaClient*>(self)->on_delivery_(*message);
  });
}

// The debug log is the only place where librdkafka tells of an error that it will retry:
//   [thrd:NAME]: 127.0.0.1:19092/1: orders [0]: MessageSet ... encountered error: TEXT (actions ...
//   [thrd:NAME]: 127.0.0.1:19092/1: Connect to ipv4#127.0.0.1:19092 failed: Connection refused (...
void KafkaClient::read_debug_line(std::string_view facility, std::string_view line) {
  migration_gate_.read_debug_line(facility, line);
  const std::string_view speaker = text_between(line, "]: ", ": ");
  const std::size_t slash = speaker.rfind('/');
  if (slash == std::string_view::npos) return;
  if (facility == "FAIL") {
    const std::string_view cause = text_between(line, " failed: ", " (after");
    const std::scoped_lock lock(mutex_);
    broken_links_[std::string(speaker.substr(0, slash))] =
        line.find("timed out") != std::string_view::npos ? ""
        : cause.empty()                                  ? "the connection was closed"
                                                         : lower_case(cause);
  }
  if (facility != "MSGSET") return;
  const auto code = code_described_as(text_between(line, "encountered error: ", " (actions"));
  if (!code || *code == RD_KAFKA_RESP_ERR__RETRY || *code == RD_KAFKA_RESP_ERR__PURGE_QUEUE) return;
  const auto number = [](std::string_view text) {
    return static_cast<std::int32_t>(parse_integer(text).value_or(-1));
  };
  ClientError trouble{kafka_error(*code), BrokerId{number(speaker.substr(slash + 1))},
                      number(text_between(line, options_.topic + " [", "]"))};
  if (*code < 0 && trouble.error == Error::kRequestTimedOut) trouble.detail = "no answer";
  if (*code == RD_KAFKA_RESP_ERR__TRANSPORT) trouble.detail = "the connection was closed";
  note(trouble);
}

void KafkaClient::refresh_metadata() {
  if (real_time() - refreshed_at_ < scaled_back_off(options_.units, Milliseconds(200))) return;
  refreshed_at_ = real_time();
  const rd_kafka_metadata_t* metadata = nullptr;
  // The client learns from the reply even though nobody waits for it.
  if (rd_kafka_metadata(handle_, 0, topic_, &metadata, 0) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    rd_kafka_metadata_destroy(metadata);
  }
}

void KafkaClient::note(const ClientError& trouble) {
  const std::scoped_lock lock(mutex_);
  troubles_.insert(trouble);
  if (trouble.detail.empty()) last_errors_[trouble.partition] = trouble.error;
}

std::vector<ClientError> KafkaClient::troubles() const {
  const std::scoped_lock lock(mutex_);
  return {troubles_.begin(), troubles_.end()};
}

Error KafkaClient::last_error(std::int32_t partition) const {
  const std::scoped_lock lock(mutex_);
  return last_errors_.contains(partition) ? last_errors_.at(partition) : Error::kNone;
}

void KafkaClient::forget_error(std::int32_t partition) {
  const std::scoped_lock lock(mutex_);
  last_errors_.erase(partition);
}

ClientError KafkaClient::connection_trouble(const BrokerStatus& broker) const {
  const std::scoped_lock lock(mutex_);
  const auto link = broken_links_.find(to_string(broker.endpoint));
  if (link == broken_links_.end() || link->second.empty()) {
    return {Error::kRequestTimedOut, broker.id, -1, "no answer"};
  }
  return {Error::kNetworkException, broker.id, -1, link->second};
}

std::vector<ClientError> KafkaClient::diagnose(const Snapshot& cluster,
                                               const std::set<std::int32_t>& partitions) {
  const rd_kafka_metadata_t* metadata = nullptr;
  if (rd_kafka_metadata(handle_, 0, topic_, &metadata, kDiagnosisWaitMs) !=
      RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (!troubles().empty()) return troubles();
    for (const std::string_view address : split(options_.bootstrap, ',')) {
      for (const BrokerStatus& broker : cluster.brokers) {
        if (to_string(broker.endpoint) == address) note(connection_trouble(broker));
      }
    }
    return troubles();
  }
  const BrokerId teller{metadata->orig_broker_id};
  const std::vector<ClientError> heard = troubles();
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    if (topic.err != RD_KAFKA_RESP_ERR_NO_ERROR) note({kafka_error(topic.err), teller});
    for (const auto& partition : std::span(topic.partitions, topic.partition_cnt)) {
      if (!partitions.contains(partition.id)) continue;
      const BrokerStatus* const leader = cluster.find(BrokerId{partition.leader});
      if (leader == nullptr) {
        note({Error::kLeaderNotAvailable, teller, partition.id});
      } else if (std::ranges::count(heard, partition.id, &ClientError::partition) == 0) {
        ClientError trouble = connection_trouble(*leader);
        trouble.partition = partition.id;
        note(trouble);
      }
    }
  }
  rd_kafka_metadata_destroy(metadata);
  return troubles();
}

}  // namespace brokerlab::lab
