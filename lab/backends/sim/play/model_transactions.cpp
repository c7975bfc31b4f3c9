#include "lab/backends/sim/play/model_transactions.h"

#include "brokerd/wire/find_coordinator.h"
#include "brokerd/wire/producer_ids.h"
#include "brokerd/wire/transactions.h"
#include "lab/cluster/protocol/direct_client.h"

namespace brokerlab::sim {
namespace {

constexpr Milliseconds kWritesPoll{5};

}  // namespace

ModelTransactions::ModelTransactions(ClientRun& run, ModelProducer& producer)
    : run_(run),
      producer_(producer),
      client_(run.host().platform(), "model", run.options.units.session),
      timer_(run.host().loop) {
  initialize();
}

template <class Request>
void ModelTransactions::ask_coordinator(
    const Request& request, std::int16_t version, Step again,
    std::function<void(const typename Request::Response&)> done) {
  if (coordinator_ == kNoBroker) return find_coordinator(again);
  const auto on_answer = [this, again, done](const auto& response) {
    Error error = response ? response->error : Error::kNetworkException;
    if constexpr (requires { response->topics; }) {
      if (error == Error::kNone) error = lab::first_error(response->topics);
    }
    if (error == Error::kNone) return done(*response);
    run_.troubles.insert({error, coordinator_});
    if (error != Error::kConcurrentTransactions) coordinator_ = kNoBroker;
    rest_before(lab::may_pass(error) ? again : &ModelTransactions::initialize);
  };
  client_.call(run_.cluster.address_of(coordinator_), request, on_answer, version);
}

void ModelTransactions::find_coordinator(Step next) {
  const wire::FindCoordinatorRequest request{run_.options.transactional_id,
                                             wire::CoordinatorType::kTransaction};
  client_.call(run_.cluster.address_of(run_.any_broker()), request,
               [this, next](const auto& response) {
                 if (response && response->error == Error::kNone) coordinator_ = response->broker;
                 rest_before(next);
               });
}

void ModelTransactions::rest_before(Step next) {
  timer_.start(run_.options.units.session / 64, [this, next] { (this->*next)(); });
}

void ModelTransactions::initialize() {
  const wire::InitProducerIdRequest request{run_.options.transactional_id,
                                            lab::in_milliseconds(run_.options.transaction_timeout)};
  ask_coordinator(request, lab::kInitProducerVersion, &ModelTransactions::initialize,
                  [this](const wire::InitProducerIdResponse& response) {
                    identity_ = {response.producer_id, response.producer_epoch};
                    producer_.take_identity(identity_);
                    if (!unsent_.empty()) return add_partitions();
                    is_open_ = false;
                    is_ready_ = true;
                  });
}

void ModelTransactions::write(std::vector<lab::NewRecord> records) {
  unsent_ = std::move(records);
  is_ready_ = false;
  is_open_ = true;
  add_partitions();
}

void ModelTransactions::add_partitions() {
  std::set<std::int32_t> partitions;
  for (const lab::NewRecord& record : unsent_) partitions.insert(record.partition);
  const wire::AddPartitionsToTxnRequest request{
      .of_client = {.transactional_id = run_.options.transactional_id,
                    .producer_id = identity_.id,
                    .producer_epoch = identity_.epoch,
                    .topics = {{run_.options.topic, {partitions.begin(), partitions.end()}}}}};
  ask_coordinator(request, lab::kTransactionVersion, &ModelTransactions::add_partitions,
                  [this](const auto& /*response*/) {
                    failed_before_ = lab::total_of(producer_.writes()).failed;
                    run_.ledger.own_transaction(run_.lab_now());
                    producer_.write(std::exchange(unsent_, {}));
                    await_writes();
                  });
}

void ModelTransactions::await_writes() {
  if (producer_.pending() > 0) return timer_.start(kWritesPoll, [this] { await_writes(); });
  lab::total_of(producer_.writes()).failed > failed_before_ ? initialize() : commit();
}

void ModelTransactions::commit() {
  const wire::EndTxnRequest request{run_.options.transactional_id, identity_.id, identity_.epoch,
                                    true};
  ask_coordinator(request, lab::kTransactionVersion, &ModelTransactions::commit,
                  [this](const auto& /*response*/) {
                    is_open_ = false;
                    timer_.start(lab::kLoadTransactionInterval, [this] { is_ready_ = true; });
                  });
}

}  // namespace brokerlab::sim
