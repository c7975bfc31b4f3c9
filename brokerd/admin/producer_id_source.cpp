#include "brokerd/admin/producer_id_source.h"

#include "brokerd/wire/producer_ids.h"

namespace brokerlab {
namespace {

constexpr Milliseconds kWaitForBlock{100};

}  // namespace

ProducerIdSource::ProducerIdSource(BrokerContext& broker)
    : broker_(broker),
      client_(broker.make_control_plane_client("request.timeout.ms")),
      patience_(broker.platform.clock) {}

void ProducerIdSource::take(Taker taker) {
  takers_.push_back(std::move(taker));
  serve();
}

void ProducerIdSource::serve() {
  for (; !takers_.empty() && next_ < end_; takers_.pop_front()) takers_.front()(next_++);
  if (takers_.empty()) return patience_.cancel();
  const BrokerInfo* controller = broker_.control_plane->find_controller();
  if (controller == nullptr) return refuse_all();
  if (!patience_.running()) patience_.start(kWaitForBlock, [this] { refuse_all(); });
  if (std::exchange(asked_, controller->id) != controller->id) client_.abandon();
  if (client_.busy()) return;
  client_.call(*controller, wire::AllocateProducerIdsRequest{broker_.id, broker_.epoch},
               [this](const auto& response) {
                 if (!response || response->error != Error::kNone) return refuse_all();
                 next_ = response->first;
                 end_ = next_ + response->count;
                 serve();
               });
}

void ProducerIdSource::refuse_all() {
  for (const Taker& taker : std::exchange(takers_, {})) taker(std::nullopt);
}

}  // namespace brokerlab
