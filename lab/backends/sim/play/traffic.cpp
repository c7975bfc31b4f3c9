#include "lab/backends/sim/play/traffic.h"

#include <fmt/core.h>

#include <algorithm>

#include "lab/backends/process/clients/consumer.h"
#include "lab/backends/process/clients/load_worker.h"
#include "lab/cluster/protocol/routing.h"

namespace brokerlab::sim {
namespace {

// What was done from outside a task may have started timers.
void wake(Host& host) {
  host.loop.run([] {});
}

void close_and_wait(ClientRun& run, ModelConsumer& consumer) {
  run.host().loop.run([&] { consumer.close(); });
  static_cast<void>(run.cluster.world().scheduler.run_until([&] { return consumer.is_closed(); },
                                                            2 * run.options.units.session));
  run.ledger.flush();
}

}  // namespace

Load::Load(Simulation& simulation, const std::string& ledger_folder, const lab::RunHeader& header,
           const lab::ClientOptions& options, const lab::TopicStatus& topic, std::int64_t rate,
           Duration timeout)
    : rate_(rate),
      partition_count_(std::ssize(topic.partitions)),
      first_number_(header.first_number),
      ledger_(ledger_folder, header),
      run_(simulation.cluster, simulation.checker, ledger_, options),
      producer_(run_, timeout),
      reader_(run_, lab::all_partitions(topic), [](std::int32_t, const Record&) {}),
      pace_(run_.host().loop) {
  pace_.repeat(Duration(std::chrono::seconds(1)) / rate, [this] { write_next(); });
  write_next();
  wake(run_.host());
  // A fault that follows at once must strike a client that has met its brokers.
  const auto is_under_way = [&] {
    return lab::total_of(producer_.writes()).acked >=
               std::clamp<std::int64_t>(rate / 10, 1, partition_count_) &&
           (options.group.empty() || reader_.records_read() > 0);
  };
  static_cast<void>(simulation.world.scheduler.run_until(is_under_way, 2 * options.units.session));
}

void Load::write_next() {
  producer_.write({{.partition = std::int32_t(sent_ % partition_count_),
                    .value = std::to_string(first_number_ + sent_)}});
  ++sent_;
}

lab::LoadReport Load::report() const {
  const lab::WriteCounts total = lab::total_of(producer_.writes());
  return {run_.options.topic, rate_,        run_.options.acks,     total.sent,
          total.acked,        total.failed, reader_.records_read()};
}

bool Load::reader_has_all() const {
  return std::ranges::all_of(producer_.writes(), [&](const auto& entry) {
    return reader_.position(entry.first) > entry.second.last_offset;
  });
}

void Load::finish() {
  pace_.cancel();
  static_cast<void>(run_.cluster.world().scheduler.run_until(
      [&] { return producer_.pending() == 0 && reader_has_all(); },
      lab::load_drain_time(run_.options.units)));
  producer_.give_up();
  close_and_wait(run_, reader_);
}

lab::Output start_load(Simulation& simulation, lab::Context& context,
                       const lab::Arguments& arguments) {
  const lab::Snapshot cluster = context.snapshot();
  const lab::ClientOptions options = lab::client_options(context, cluster, arguments);
  lab::refuse_second_load(context, options.topic);
  const lab::TopicStatus& topic = cluster.topic(options.topic);
  const std::string folder = lab::ledger_folder(context.folder, topic.id);
  const std::int64_t rate = arguments.integer("--rate");
  const Event start = lab::load_start_event({options.topic, rate, options.acks});
  const lab::RunHeader header{lab::Tool::kLoad,      options.acks,
                              options.idempotent,    lab::next_value_number(folder),
                              context.record(start), options.group};
  auto load = std::make_unique<Load>(simulation, folder, header, options, topic, rate,
                                     lab::timeout_of(context, arguments));
  simulation.running_loads[options.topic] = std::move(load);
  return {start.text, lab::Json::object({{"topic", options.topic},
                                         {"rate", rate},
                                         {"acks", options.acks},
                                         {"pid", lab::Json()}})};
}

lab::Output stop_load(Simulation& simulation, lab::Context& context,
                      const lab::Arguments& arguments) {
  if (arguments.has("TOPIC")) static_cast<void>(context.snapshot().topic(arguments.text("TOPIC")));
  std::vector<lab::LoadReport> stopped;
  for (const lab::LoadReport& running : simulation.loads()) {
    if (arguments.has("TOPIC") && running.topic != arguments.text("TOPIC")) continue;
    const std::unique_ptr<Load> load =
        std::move(simulation.running_loads.extract(running.topic).mapped());
    load->finish();
    stopped.push_back(load->report());
  }
  return lab::report_stopped_loads(context, stopped);
}

lab::Output consume(Simulation& simulation, lab::Context& context,
                    const lab::Arguments& arguments) {
  const lab::Snapshot cluster = context.snapshot();
  const lab::ClientOptions options = lab::client_options(context, cluster, arguments);
  const lab::TopicStatus& topic = cluster.topic(options.topic);
  const auto only = lab::chosen_partition(cluster, arguments);
  lab::LedgerWriter ledger(lab::ledger_folder(context.folder, topic.id),
                           {.tool = lab::Tool::kConsume, .group = options.group});
  ClientRun run(simulation.cluster, simulation.checker, ledger, options);
  ModelConsumer consumer(run, only ? std::set{*only} : lab::all_partitions(topic),
                         [&](std::int32_t partition, const Record& record) {
                           context.console.emit(lab::show_record(partition, record));
                         });
  wake(run.host());
  // A rebalance waits for a member that has died, until its session ends.
  const bool may_rebalance = !options.group.empty() && !arguments.has("--timeout");
  const Duration timeout = lab::timeout_of(context, arguments) +
                           (may_rebalance ? lab::member_session(options.units) : Duration::zero());
  const bool reached_end =
      simulation.world.scheduler.run_until([&] { return consumer.is_at_end(); }, timeout);
  close_and_wait(run, consumer);
  if (reached_end) return {.streamed = true};
  std::vector<lab::ClientError> troubles(run.troubles.begin(), run.troubles.end());
  const std::string message =
      fmt::format("Read {}, and did not reach the end in {} (REQUEST_TIMED_OUT).{}",
                  counted(consumer.records_read(), "record"), lab::format_duration(timeout),
                  lab::list_client_errors(options.topic, troubles));
  troubles.push_back({Error::kRequestTimedOut});
  throw lab::Refused(message, lab::error_names(troubles));
}

}  // namespace brokerlab::sim
