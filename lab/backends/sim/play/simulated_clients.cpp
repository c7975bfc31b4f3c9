#include "lab/backends/sim/play/simulated_clients.h"

#include <algorithm>

#include "brokerd/wire/transactions.h"
#include "lab/backends/sim/play/model_load.h"
#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::sim {
namespace {

// The checker would take an offset that it has not seen committed for a bug of the coordinator.
template <class Request>
void note_commits_in(InvariantChecker& checker, const wire::Frame& frame) {
  const Bytes bytes = as_received(frame);
  wire::Reader reader(bytes, 0, false);
  const wire::RequestHeader header = wire::read_request_header(reader);
  if (header.key != Request::kApi.key) return;
  const Request request =
      wire::decode<Request>(wire::request_reader(Request::kApi, header.version, reader.rest()))
          .value();
  for (const auto& topic : request.topics) {
    for (const auto& each : topic.partitions)
      checker.note_commit_sent(request.group, {topic.name, each.index}, each.offset);
  }
}

}  // namespace

SimulatedClients::SimulatedClients(Simulation& simulation) : simulation_(simulation) {}

SimulatedClients::~SimulatedClients() = default;

lab::CallResult SimulatedClients::exchange(lab::Context& context, const lab::BrokerStatus& broker,
                                           wire::ApiKey /*api*/, const wire::Frame& request,
                                           const lab::CallOptions& options) {
  Cluster& cluster = simulation_.cluster;
  const Scheduler& scheduler = simulation_.world.scheduler;
  const auto connection =
      cluster.clients().network.connect(broker.id, cluster.address_of(broker.id).endpoint);
  note_commits_in<wire::OffsetCommitRequest>(simulation_.checker, request);
  note_commits_in<wire::TxnOffsetCommitRequest>(simulation_.checker, request);
  connection->send(request);
  if (!options.expects_reply) return {Bytes{}};

  lab::CallResult result;
  connection->receive([&](const std::optional<Bytes>& frame) {
    result = {frame, frame ? "" : "it closed the connection"};
  });
  const auto is_over = [&] { return result.reply || !result.breakage.empty(); };
  const Instant deadline = scheduler.now() + options.timeout;
  const Duration between_looks = context.units().session / 4;
  while (!simulation_.run_until(
      &context, is_over, std::clamp(deadline - scheduler.now(), Duration::zero(), between_looks))) {
    if (scheduler.now() >= deadline || (options.should_give_up && options.should_give_up())) break;
  }
  return result;
}

lab::ProduceResult SimulatedClients::produce(lab::Context& context, lab::LedgerWriter& ledger,
                                             const lab::ClientOptions& options,
                                             lab::RecordSource& records, Duration timeout) {
  std::vector<lab::NewRecord> all = records.take_all();
  ClientRun client(simulation_.cluster, simulation_.checker, ledger, options);
  ModelProducer producer(client, timeout, ModelProducer::TimeoutClock::kClient);
  client.host().loop.run([&] { producer.write(std::move(all)); });
  ledger.flush();
  simulation_.run_until(
      &context, [&] { return producer.pending() == 0; }, 2 * timeout);
  ledger.flush();
  return {
      producer.writes(), {client.troubles.begin(), client.troubles.end()}, producer.timed_out()};
}

lab::ConsumeResult SimulatedClients::consume(lab::Context& context, lab::LedgerWriter& ledger,
                                             const lab::ReadPlan& plan) {
  ClientRun client(simulation_.cluster, simulation_.checker, ledger, plan.options);
  // The records are shown afterwards, because only this command's thread may use its console.
  std::vector<std::function<void()>> showings;
  ModelConsumer consumer(
      client, plan.partitions, [&](std::int32_t partition, const Record& record) {
        showings.emplace_back([&plan, partition, offset = record.offset,
                               timestamp = record.timestamp,
                               key = std::optional<std::string>(record.key),
                               value = std::optional<std::string>(record.value)] {
          plan.on_record(partition, {offset, timestamp, key, value});
        });
      });
  wake();

  lab::ConsumeResult result{.waited =
                                plan.options.group.empty() ? plan.timeout : plan.joining_timeout};
  if (!simulation_.run_until(
          &context, [&] { return consumer.is_at_end(); }, result.waited)) {
    result.awaited =
        lab::awaited_by_reader(plan.options, consumer.is_joining(), consumer.unfinished());
  }
  close(context, consumer);
  ledger.flush();
  for (const auto& show : showings) show();
  result.records_read = consumer.records_read();
  result.troubles = {client.troubles.begin(), client.troubles.end()};
  return result;
}

std::optional<std::int32_t> SimulatedClients::start_load(lab::Context& context,
                                                         const lab::LoadPlan& plan) {
  const auto load =
      std::make_shared<ModelLoad>(simulation_.cluster, simulation_.checker,
                                  lab::ledger_folder(context.folder, plan.topic.id), plan);
  loads_[plan.options.topic] = load;
  wake();
  if (context.clock().frozen()) return std::nullopt;
  simulation_.run_until(
      &context, [&] { return load->has_met_brokers(); }, 2 * context.units().session);
  return std::nullopt;
}

std::vector<lab::LoadReport> SimulatedClients::stop_loads(lab::Context& context,
                                                          std::vector<lab::LoadReport> loads) {
  for (lab::LoadReport& report : loads) {
    const auto entry = loads_.extract(report.topic);
    if (!entry) continue;  // Another thread has stopped it meanwhile.
    ModelLoad& load = *entry.mapped();
    load.stop_writing();
    simulation_.run_until(
        &context, [&] { return load.has_drained(); }, lab::load_drain_time(context.units()));
    load.give_up();
    close(context, load.reader());
    load.flush_ledger();
    report = load.report();
  }
  return loads;
}

std::vector<lab::LoadReport> SimulatedClients::running_loads() {
  std::vector<lab::LoadReport> reports;
  reports.reserve(loads_.size());
  for (const auto& [topic, load] : loads_) reports.push_back(load->report());
  return reports;
}

void SimulatedClients::flush_ledgers() {
  for (const auto& [topic, load] : loads_) load->flush_ledger();
}

void SimulatedClients::drop_loads() { loads_.clear(); }

// Code that ran outside a task may have started timers.
void SimulatedClients::wake() {
  simulation_.cluster.clients().loop.run([] {});
}

void SimulatedClients::close(lab::Context& context, ModelConsumer& consumer) {
  simulation_.cluster.clients().loop.run([&] { consumer.close(); });
  simulation_.run_until(
      &context, [&] { return consumer.is_closed(); }, 2 * context.units().session);
}

}  // namespace brokerlab::sim
