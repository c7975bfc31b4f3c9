#include "lab/backends/sim/play/model_consumer.h"

#include <algorithm>

#include "brokerd/wire/fetch.h"
#include "brokerd/wire/list_offsets.h"
#include "lab/cluster/protocol/call.h"
#include "lab/cluster/protocol/fetched_records.h"

namespace brokerlab::sim {

class ModelConsumer::Reader : public PartitionClient {
 public:
  Reader(ModelConsumer& owner, std::int32_t index)
      : PartitionClient(owner.run_, index, owner.run_.options.units.session),
        owner_(owner),
        position_(owner.positions_.at(index)) {}
  using PartitionClient::wake;

  [[nodiscard]] std::int32_t index() const { return partition_.index; }
  bool is_at_end = false;

 private:
  void send(const BrokerInfo& leader) override {
    if (position_ == kNoOffset) return find_start(leader);
    const wire::FetchRequest::Partition asked{
        .index = partition_.index, .fetch_offset = position_, .bytes_max = 1 << 20};
    const wire::FetchRequest request{
        .wait_max_ms = is_at_end ? lab::in_milliseconds(run_.options.units.session * 2 / 5) : 0,
        .bytes_min = 1,
        .isolation_level = run_.options.reads_committed ? wire::Isolation::kReadCommitted
                                                        : wire::Isolation::kReadUncommitted,
        .topics = {{partition_.topic, {asked}}}};
    call(leader, request, [this](const auto& response) { on_fetched(answer_in(response)); });
  }

  void find_start(const BrokerInfo& leader) {
    const wire::ListOffsetsRequest::Partition earliest{.index = partition_.index,
                                                       .timestamp = wire::kEarliestTimestamp};
    call(leader, wire::ListOffsetsRequest{.topics = {{partition_.topic, {earliest}}}},
         [this](const auto& response) {
           const auto answer = answer_in(response);
           if (answer.error != Error::kNone) return start_over(answer.error);
           position_ = answer.offset;
           go_on();
         });
  }

  void on_fetched(const wire::FetchResponse::Partition& answer) {
    if (answer.error == Error::kOffsetOutOfRange) position_ = kNoOffset;
    if (answer.error != Error::kNone) return start_over(answer.error);
    position_ =
        lab::visit_fetched_records(answer, position_, [&](const Record& each) { take(each); });
    is_at_end = position_ >=
                (run_.options.reads_committed ? answer.last_stable_offset : answer.high_watermark);
    // An empty answer may mean that this broker no longer leads and does not know it.
    answer.records.empty() ? start_over(Error::kNone) : go_on();
  }

  void take(const Record& record) {
    const auto id = lab::id_of_record(record);
    run_.checker.check_told("reader", partition_, asked_, record.offset,
                            id.value_or(lab::RecordId{}));
    run_.ledger.read(run_.lab_now(), partition_.index, record.offset, id);
    ++owner_.records_read_;
    owner_.on_record_(partition_.index, record);
  }

  ModelConsumer& owner_;
  Offset& position_;
};

ModelConsumer::ModelConsumer(ClientRun& run, const std::set<std::int32_t>& partitions,
                             OnRecord on_record)
    : run_(run), on_record_(std::move(on_record)) {
  if (!run.options.group.empty()) {
    member_.emplace(run, positions_, std::bind_front(&ModelConsumer::read_from, this));
    return;
  }
  Positions starts;
  for (const std::int32_t index : partitions) starts[index] = kNoOffset;
  read_from(starts);
}

ModelConsumer::~ModelConsumer() = default;

void ModelConsumer::read_from(const Positions& positions) {
  readers_.clear();
  positions_ = positions;
  for (const auto& [index, offset] : positions_)
    readers_.emplace_back(std::make_unique<Reader>(*this, index))->wake();
}

bool ModelConsumer::is_at_end() const {
  return (!member_ || member_->has_share()) &&
         std::ranges::all_of(readers_, [](const auto& reader) { return reader->is_at_end; });
}

std::set<std::int32_t> ModelConsumer::unfinished() const {
  std::set<std::int32_t> partitions;
  for (const auto& reader : readers_) {
    if (!reader->is_at_end) partitions.insert(reader->index());
  }
  return partitions;
}

Offset ModelConsumer::position(std::int32_t partition) const {
  return positions_.contains(partition) ? positions_.at(partition) : kNoOffset;
}

void ModelConsumer::close() {
  readers_.clear();
  if (member_) member_->leave();
}

}  // namespace brokerlab::sim
