#include "lab/backends/process/clients/load_worker.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/backends/process/clients/consumer.h"
#include "lab/backends/process/clients/disk_allowance.h"
#include "lab/backends/process/clients/producer.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/protocol/routing.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kLoadPoll{20};
constexpr Milliseconds kLoadReportInterval{100};
constexpr Milliseconds kReaderCatchUpMax{500};  // Without a new record.

class LoadWorker {
 public:
  LoadWorker(Lab& lab, const TopicStatus& topic, const ClientOptions& options, std::int64_t rate,
             Duration write_timeout, EventId event)
      : lab_(lab),
        partition_count_(std::ssize(topic.partitions)),
        report_{.topic = options.topic, .rate = rate, .acks = options.acks},
        first_number_(next_value_number(ledger_folder(lab.folder().path, topic.id))),
        ledger_(
            ledger_folder(lab.folder().path, topic.id),
            {Tool::kLoad, options.acks, options.idempotent, first_number_, event, options.group}),
        producer_(lab, ledger_, options, write_timeout),
        reader_(lab, ledger_, options, all_partitions(topic), true),
        next_write_at_(lab.controls().now()) {}

  void work() {
    send_what_is_due();
    const auto rest = lab_.controls().real_duration(next_write_at_ - lab_.controls().now());
    take_answers(std::min<Duration>(rest.value_or(kLoadPoll), kLoadPoll));
    if (const auto cause = producer_.replace_failed_client()) record_replacement(*cause);
  }

  void finish() {
    const Duration deadline = real_time() + load_drain_time(lab_.units());
    while (producer_.pending() > 0 && real_time() < deadline) take_answers(kLoadPoll);
    producer_.give_up();
    for (Duration read_at = real_time(); reader_is_behind();) {
      if (read(kLoadPoll)) read_at = real_time();
      if (real_time() - read_at > kReaderCatchUpMax || real_time() > deadline) break;
    }
    post_report();
  }

  [[nodiscard]] std::int64_t sent() const { return sent_; }

  void finish_at_limit(std::int64_t bytes, EventId cause) {
    report_.reached_size = bytes;
    finish();
    post_load_report(lab_, report_);
    lab_.record({.kind = "load-stopped",
                 .cause = cause,
                 .text = tell_size_limit(report_),
                 .facts = {{"topic", report_.topic}, {"max_size", bytes}}});
  }

 private:
  // A zombie's log lacks the latest writes, so it finds a gap where there is none.
  void record_replacement(const ClientError& cause) {
    Event event{
        .kind = "writer-replaced",
        .text = fmt::format("The load on {} starts a new producer, for the last met {}.",
                            report_.topic, trim(list_client_errors(report_.topic, {cause})))};
    if (cause.partition >= 0) {
      event.partition = {report_.topic, cause.partition};
      event.broker = cause.broker;
      event.facts = {{"leader", raw(take_snapshot(lab_).partition(*event.partition).leader())}};
    }
    lab_.record(std::move(event));
  }

  // The pace is set by the lab's clock, so the load stands still when that does.
  void send_what_is_due() {
    const Instant now = lab_.controls().now();
    // After a stall of our own, such as a laptop's sleep, we do not make up for all of it.
    next_write_at_ = std::max(next_write_at_, now - std::chrono::seconds(1));
    std::vector<NewRecord> records;
    for (; next_write_at_ <= now; ++sent_) {
      records.push_back({.partition = static_cast<std::int32_t>(sent_ % partition_count_),
                         .value = std::to_string(first_number_ + sent_)});
      next_write_at_ += Duration(std::chrono::seconds(1)) / report_.rate;
    }
    producer_.send(std::move(records));
  }

  void take_answers(Duration wait) {
    producer_.poll(wait);
    read(Duration::zero());
    const bool starting = report_.acked < partition_count_;  // `load start` is waiting for this.
    if (starting || real_time() - posted_at_ > kLoadReportInterval) post_report();
  }

  bool read(Duration wait) {
    return reader_.poll(wait, [&](std::int32_t partition, const Record& record) {
      read_up_to_[partition] = record.offset + 1;
      return true;
    });
  }

  bool reader_is_behind() {
    return std::ranges::any_of(producer_.writes(), [&](const auto& entry) {
      return read_up_to_[entry.first] <= entry.second.last_offset;
    });
  }

  void post_report() {
    const LoadReport last = report_;
    const WriteCounts total = total_of(producer_.writes());
    report_.sent = total.sent;
    report_.acked = total.acked;
    report_.failed = total.failed;
    report_.read = reader_.records_read();
    report_.wait_us = producer_.take_worst_wait() / std::chrono::microseconds(1);
    if (report_ != last) post_load_report(lab_, report_);
    posted_at_ = real_time();
  }

  Lab& lab_;
  std::int64_t partition_count_;
  LoadReport report_;
  std::int64_t first_number_;
  LedgerWriter ledger_;
  Producer producer_;
  Consumer reader_;
  Instant next_write_at_;
  std::int64_t sent_ = 0;
  std::map<std::int32_t, Offset> read_up_to_;
  Duration posted_at_{};
};

}  // namespace

Output run_load(Context& context, const Arguments& arguments) {
  const Snapshot cluster = take_snapshot(context.lab());
  const ClientOptions options = client_options(context, cluster, arguments);
  const auto started = static_cast<EventId>(arguments.integer("--event"));
  const std::int64_t size_max = parse_size(arguments.text("--max-size"));
  DiskAllowance allowance(context.lab(), options.topic, size_max);
  LoadWorker worker(context.lab(), cluster.topic(options.topic), options,
                    arguments.integer("--rate"), timeout_of(context, arguments), started);
  while (!context.console.interrupted()) {
    worker.work();
    if (!allowance.is_used_up(worker.sent())) continue;
    worker.finish_at_limit(size_max, started);
    return {};
  }
  worker.finish();
  return {};
}

}  // namespace brokerlab::lab
