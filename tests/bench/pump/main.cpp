// The one client that the benchmarks aim at both systems: librdkafka with acks=all, and as little
// as possible around it.
//
//   pump flood  BOOTSTRAP TOPIC PARTITIONS BYTES COUNT   prints the seconds that it took
//   pump steady BOOTSTRAP TOPIC PARTITIONS BYTES COUNT   1,000 a second; prints each latency in ms
#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

class Pump {
 public:
  Pump(std::map<std::string, std::string> settings, const std::string& topic, int partitions,
       std::size_t bytes)
      : partitions_(partitions), value_(bytes, 'x') {
    settings.insert({{"acks", "all"}, {"socket.nagle.disable", "true"}});
    rd_kafka_conf_t* const conf = rd_kafka_conf_new();
    std::string error(512, '\0');
    for (const auto& [key, value] : settings) {
      if (rd_kafka_conf_set(conf, key.c_str(), value.c_str(), error.data(), error.size()) != 0) {
        throw std::runtime_error(error.c_str());
      }
    }
    rd_kafka_conf_set_opaque(conf, this);
    rd_kafka_conf_set_dr_msg_cb(conf, [](rd_kafka_t*, const rd_kafka_message_t* sent, void* pump) {
      static_cast<Pump*>(pump)->on_delivery(*sent);
    });
    client_ = rd_kafka_new(RD_KAFKA_PRODUCER, conf, error.data(), error.size());
    if (client_ == nullptr) throw std::runtime_error(error.c_str());
    topic_ = rd_kafka_topic_new(client_, topic.c_str(), nullptr);
    for (int partition = 0; partition < partitions; ++partition) send(partition);  // To connect.
    finish();
    latencies_us_.clear();
  }

  void flood(std::int64_t count) {
    const Clock::time_point began = Clock::now();
    for (std::int64_t i = 0; i < count; ++i) send(i / kRecordsPerTurn);
    finish();
    fmt::print("{}\n", std::chrono::duration<double>(Clock::now() - began).count());
  }

  void steady(std::int64_t count) {
    std::jthread listener([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) rd_kafka_poll(client_, 100);
    });
    const Clock::time_point began = Clock::now();
    for (std::int64_t i = 0; i < count; ++i) {
      std::this_thread::sleep_until(began + std::chrono::milliseconds(i));
      send(i);
    }
    while (rd_kafka_outq_len(client_) > 0) std::this_thread::yield();
    listener = {};
    finish();
    for (const std::int64_t latency : latencies_us_) fmt::print("{}\n", double(latency) / 1000);
  }

 private:
  static constexpr std::int64_t kRecordsPerTurn = 1000;

  void send(std::int64_t turn) {
    while (rd_kafka_produce(topic_, static_cast<int>(turn % partitions_), 0, value_.data(),
                            value_.size(), nullptr, 0, nullptr) != 0) {
      if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
        throw std::runtime_error(rd_kafka_err2str(rd_kafka_last_error()));
      }
      rd_kafka_poll(client_, 1);
    }
  }

  void on_delivery(const rd_kafka_message_t& sent) {
    if (sent.err != RD_KAFKA_RESP_ERR_NO_ERROR) error_ = sent.err;
    latencies_us_.push_back(rd_kafka_message_latency(&sent));
  }

  void finish() {
    rd_kafka_flush(client_, -1);
    if (error_ != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error(rd_kafka_err2str(error_));
  }

  int partitions_;
  std::string value_;
  rd_kafka_t* client_ = nullptr;
  rd_kafka_topic_t* topic_ = nullptr;
  std::atomic<rd_kafka_resp_err_t> error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::vector<std::int64_t> latencies_us_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() != 6) throw std::runtime_error("See the top of tests/bench/pump/main.cpp.");
    const bool floods = words[0] == "flood";
    Pump pump({{"bootstrap.servers", words[1]},
               {"linger.ms", floods ? "5" : "0"},
               {"delivery.report.only.error", floods ? "true" : "false"}},
              words[2], std::stoi(words[3]), std::stoul(words[4]));
    floods ? pump.flood(std::stoll(words[5])) : pump.steady(std::stoll(words[5]));
    std::fflush(stdout);
    std::_Exit(0);  // The client's threads still run.
  } catch (const std::exception& error) {
    std::fprintf(stderr, "pump: %s\n", error.what());
    std::_Exit(1);
  }
}
