#include "lab/backends/process/process_clients.h"

#include <fmt/core.h>

#include "lab/backends/process/consumer.h"
#include "lab/backends/process/process_clock.h"
#include "lab/backends/process/producer.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kClientPoll{20};
constexpr Milliseconds kQuietWaitMax{300};  // A longer wait gets a message.

std::string describe_wait(Producer& producer, const std::string& topic, Duration timeout) {
  const Duration waited = producer.longest_wait();
  if (waited < kQuietWaitMax) return "";
  const std::vector<std::string> errors = error_names(producer.client().troubles());
  return fmt::format("Waiting for {} to acknowledge{} ({:.1f} s left)",
                     name_partitions(topic, producer.waiting_partitions()),
                     errors.empty() ? "" : ", after " + join(errors, ", "),
                     in_seconds(timeout - waited));
}

}  // namespace

ProduceResult ProcessClients::produce(Context& context, LedgerWriter& ledger,
                                      const ClientOptions& options, RecordSource& records,
                                      Duration timeout) {
  Producer producer(context, ledger, options, std::nullopt);
  ProduceResult result;
  while ((!records.exhausted() || producer.pending() > 0) && !context.console.interrupted()) {
    result.timed_out = producer.longest_wait() >= timeout;
    if (result.timed_out) break;
    const bool has_room = producer.pending() + kRecordsPerTurnMax <= kPendingWritesMax &&
                          producer.pending_bytes() < kPendingBytesMax;
    std::vector<NewRecord> next;
    if (has_room) next = records.take(producer.pending() == 0 ? kClientPoll : Duration::zero());
    const bool idle = next.empty();
    producer.send(std::move(next));
    producer.poll(idle && producer.pending() > 0 ? kClientPoll : Duration::zero());
    context.console.progress(describe_wait(producer, options.topic, timeout));
  }
  context.console.progress("");
  const std::set<std::int32_t> stuck = producer.waiting_partitions();
  producer.give_up();
  context.throw_if_interrupted();
  result.troubles = stuck.empty() ? producer.client().troubles()
                                  : producer.client().diagnose(context.snapshot(), stuck);
  result.writes = producer.writes();
  return result;
}

ConsumeResult ProcessClients::consume(Context& context, LedgerWriter& ledger,
                                      const ReadPlan& plan) {
  Consumer consumer(context, ledger, plan.options, plan.partitions, plan.follows);
  const auto awaited = [&] {
    return awaited_by_reader(plan.options, consumer.joining(), consumer.unfinished());
  };
  Duration progressed_at = real_time();
  bool was_joining = consumer.joining();
  while (plan.follows ? !context.console.interrupted() : !consumer.unfinished().empty()) {
    if (consumer.poll(kClientPoll, plan.on_record)) progressed_at = real_time();
    if (plan.follows) continue;
    if (std::exchange(was_joining, consumer.joining()) && !was_joining) progressed_at = real_time();

    const Duration timeout = was_joining ? plan.joining_timeout : plan.timeout;
    const Duration waited = real_time() - progressed_at;
    const bool stalled = waited > kQuietWaitMax && waited < timeout;
    context.console.progress(stalled ? fmt::format("Waiting for {} ({:.1f} s left)", awaited(),
                                                   in_seconds(timeout - waited))
                                     : "");
    context.throw_if_interrupted();
    if (waited < timeout) continue;
    const auto stuck = was_joining ? std::set<std::int32_t>{} : consumer.unfinished();
    return {consumer.records_read(), awaited(), timeout,
            consumer.client().diagnose(context.snapshot(), stuck)};
  }
  return {consumer.records_read()};
}

}  // namespace brokerlab::lab
