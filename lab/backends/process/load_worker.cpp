#include "lab/backends/process/load_worker.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/ctl.h"
#include "lab/actions/clients/load.h"
#include "lab/backends/process/consumer.h"
#include "lab/backends/process/disk_allowance.h"
#include "lab/backends/process/load_files.h"
#include "lab/backends/process/process_clock.h"
#include "lab/backends/process/producer.h"
#include "lab/backends/process/transaction_cycle.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/workload.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kLoadPoll{20};
constexpr Milliseconds kTransactionPoll{5};
constexpr Milliseconds kLoadReportInterval{100};
constexpr Milliseconds kReaderCatchUpMax{500};  // How long to wait while no new record arrives.

class LoadWorker {
 public:
  LoadWorker(Context& context, const TopicStatus& topic, const ClientOptions& options,
             std::int64_t rate, Duration write_timeout, EventId event)
      : context_(context),
        partition_count_(std::ssize(topic.partitions)),
        report_{.topic = options.topic, .rate = rate, .acks = options.acks},
        first_number_(next_value_number(ledger_folder(context.folder, topic.id))),
        ledger_(ledger_folder(context.folder, topic.id),
                {Tool::kLoad, options.acks, options.idempotent, first_number_, event, options.group,
                 options.transactional_id}),
        producer_(context, ledger_, options, write_timeout),
        reader_(context, ledger_, options, all_partitions(topic), true),
        next_write_at_(context.now()) {
    if (!options.transactional_id.empty()) transactions_.emplace(context, ledger_, producer_);
  }

  void work() {
    send_what_is_due();
    LabClock& clock = context_.clock();
    auto rest =
        std::chrono::duration_cast<Duration>((next_write_at_ - clock.now()) / clock.speed());
    // Writes that are due may have to wait for the next transaction.
    if (transactions_) rest = std::max<Duration>(rest, kTransactionPoll);
    take_answers(clock.frozen() ? kLoadPoll : std::min<Duration>(rest, kLoadPoll));
    if (const auto cause = producer_.replace_failed_client()) {
      record_replacement(*cause);
      if (transactions_) transactions_->restart();
    }
  }

  void finish() {
    const Duration deadline = real_time() + load_drain_time(context_.units());
    while (has_unfinished_writes() && real_time() < deadline) take_answers(kLoadPoll);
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
    post_load_report(context_.folder, report_);
    context_.record({.what = event::LoadStopped{report_.topic, bytes},
                     .cause = cause,
                     .text = describe_size_limit(report_)});
  }

 private:
  [[nodiscard]] bool has_unfinished_writes() const {
    return producer_.pending() > 0 || (transactions_ && transactions_->is_open());
  }

  // A zombie's log lacks the latest writes, so it finds a gap where there is none.
  void record_replacement(const ClientError& cause) {
    std::optional<TopicPartition> partition;
    event::WriterReplaced replaced;
    if (cause.partition >= 0) {
      partition = {report_.topic, cause.partition};
      replaced.leader = context_.snapshot().partition(*partition).leader();
    }
    context_.record(
        {.what = replaced,
         .partition = partition,
         .broker = partition ? std::optional(cause.broker) : std::nullopt,
         .text = fmt::format("The load on {} starts a new producer, because the last one met {}.",
                             report_.topic, trim(list_client_errors(report_.topic, {cause})))});
  }

  // The pace is set by the lab's clock, so the load stands still when that does.
  void send_what_is_due() {
    const Instant now = context_.now();
    // After a stall of our own, such as a laptop's sleep, we do not send all the writes that we
    // missed.
    next_write_at_ = std::max(next_write_at_, now - std::chrono::seconds(1));
    if (transactions_ && (next_write_at_ > now || !transactions_->begin())) return;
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
    if (transactions_) transactions_->advance();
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
    // A transactional load sends nothing until it has a coordinator, and yet it has started.
    const bool is_first = posted_at_ == Duration::zero();
    if (is_first || report_ != last) post_load_report(context_.folder, report_);
    posted_at_ = real_time();
  }

  Context& context_;
  std::int64_t partition_count_;
  LoadReport report_;
  std::int64_t first_number_;
  LedgerWriter ledger_;
  Producer producer_;
  std::optional<TransactionCycle> transactions_;
  Consumer reader_;
  Instant next_write_at_;
  std::int64_t sent_ = 0;
  std::map<std::int32_t, Offset> read_up_to_;
  Duration posted_at_{};
};

Output run_load(Context& context, const Arguments& arguments) {
  const LoadPlan plan = plan_load(context, arguments);
  const auto started = static_cast<EventId>(arguments.integer("--event"));
  DiskAllowance allowance(context, plan.options.topic, plan.size_max);
  LoadWorker worker(context, plan.topic, plan.options, plan.rate, plan.write_timeout, started);
  while (!context.console.interrupted()) {
    worker.work();
    if (!allowance.is_used_up(worker.sent())) continue;
    worker.finish_at_limit(plan.size_max, started);
    return {};
  }
  worker.finish();
  return {};
}

}  // namespace

Command load_worker_command() {
  std::vector<Parameter> parameters = load_parameters();
  parameters.push_back({"--event", integer_type(0, INT64_MAX), "Its start", Count::kOptional, "0"});
  return {.words = "load worker",
          .summary = "Run a load's background process",
          .example = "load worker orders",
          .use = Command::Use::kInternal,
          .parameters = parameters,
          .run = run_load};
}

std::vector<std::string> load_worker_arguments(const LoadPlan& plan) {
  const ClientOptions& options = plan.options;
  std::vector<std::string> words = {
      "load",
      "worker",
      fmt::format("--event={}", raw(plan.event)),
      fmt::format("--rate={}", plan.rate),
      fmt::format("--max-size={}", plan.size_max),
      fmt::format("--timeout={:.6f}s", in_seconds(plan.write_timeout)),
      fmt::format("--acks={}", options.acks),
      options.idempotent ? "--idempotence=on" : "--idempotence=off"};
  if (options.retries) words.push_back(fmt::format("--retries={}", *options.retries));
  if (options.via) words.push_back(fmt::format("--via={}", *options.via));
  if (!options.group.empty()) words.push_back("--group=" + options.group);
  if (options.reads_committed) words.emplace_back("--isolation=read_committed");
  if (!options.transactional_id.empty()) {
    words.push_back("--transactional-id=" + options.transactional_id);
    words.push_back(
        fmt::format("--transaction-timeout={:.6f}s", in_seconds(options.transaction_timeout)));
  }
  words.insert(words.end(), {"--", options.topic});
  return words;
}

}  // namespace brokerlab::lab
