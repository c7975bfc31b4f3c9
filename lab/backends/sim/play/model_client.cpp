#include "lab/backends/sim/play/model_client.h"

#include "brokerd/wire/metadata.h"

namespace brokerlab::sim {

ClientRun::ClientRun(Cluster& in, InvariantChecker& by, lab::LedgerWriter& to,
                     lab::ClientOptions with)
    : cluster(in), checker(by), ledger(to), options(std::move(with)) {
  for (const BrokerId id : cluster.ids()) {
    const std::string address = to_string(cluster.address_of(id).endpoint);
    if (options.bootstrap.find(address) != std::string::npos) known.push_back(id);
  }
}

PartitionClient::PartitionClient(ClientRun& run, std::int32_t index, Duration timeout)
    : run_(run),
      partition_{run.options.topic, index},
      client_(run.host().platform(), "model", timeout),
      metadata_client_(run.host().platform(), "model", run.options.units.session / 4),
      timer_(run.host().loop) {}

void PartitionClient::wake() {
  if (client_.busy() || metadata_client_.busy() || timer_.running()) return;
  leader_ == kNoBroker ? ask_who_leads() : send(run_.cluster.address_of(leader_));
}

void PartitionClient::go_on() {
  backoff_.reset();
  timer_.cancel();
  wake();
}

void PartitionClient::start_over(Error error) {
  if (error != Error::kNone) run_.troubles.insert({error, leader_, partition_.index});
  leader_ = kNoBroker;
  timer_.start(run_.options.units.session / 32 + backoff_.next(run_.options.units.session / 4),
               [this] { wake(); });
}

void PartitionClient::abandon() {
  if (!client_.busy()) return;
  client_.abandon();
  on_abandoned();
  start_over(Error::kRequestTimedOut);
}

void PartitionClient::ask_who_leads() {
  if (metadata_client_.busy()) return;
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  request.topics.emplace().push_back({.name = partition_.topic});
  metadata_client_.call(run_.cluster.address_of(run_.any_broker()), request,
                        [this](const auto& response) {
                          if (!response || response->brokers.empty()) return on_leader(kNoBroker);
                          for (const auto& broker : response->brokers) {
                            if (!contains(run_.known, broker.id)) run_.known.push_back(broker.id);
                          }
                          for (const auto& described : response->topics.at(0).partitions) {
                            if (described.index != partition_.index) continue;
                            if (described.error != Error::kNone)
                              run_.troubles.insert({described.error, kNoBroker, partition_.index});
                            return on_leader(described.leader);
                          }
                          on_leader(kNoBroker);
                        });
}

void PartitionClient::on_leader(BrokerId leader) {
  if (client_.busy() && (leader == kNoBroker || leader == leader_)) {
    return timer_.start(run_.options.units.session / 2, [this] { ask_who_leads(); });
  }
  abandon();
  if (leader == kNoBroker) return start_over(Error::kNone);
  leader_ = leader;
  wake();
}

}  // namespace brokerlab::sim
