#include "lab/backends/sim/play/model_producer.h"

#include <algorithm>

#include "brokerd/wire/produce.h"
#include "brokerd/wire/producer_ids.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::sim {
namespace {

constexpr std::size_t kBatchBytesMax = 16 << 10;
constexpr std::size_t kRecordOverheadBytes = 32;
constexpr Milliseconds kRecentFor{250};

// Long enough for the ISR to shrink.
Duration replication_wait(const lab::TimeUnits& units) {
  return 2 * std::max(units.lag, units.session);
}

bool is_worth_a_retry(Error error) {
  using enum Error;
  return error != kMessageTooLarge && error != kRecordListTooLarge && error != kInvalidRecord &&
         error != kCorruptMessage && error != kInvalidTopicException &&
         error != kInvalidProducerEpoch && error != kInvalidTxnState &&
         error != kInvalidProducerIdMapping;
}

}  // namespace

class ModelProducer::PartitionWriter : public PartitionClient {
 public:
  PartitionWriter(ModelProducer& owner, std::int32_t index)
      : PartitionClient(
            owner.run_, index,
            replication_wait(owner.run_.options.units) + owner.run_.options.units.session / 2),
        owner_(owner),
        counts_(owner.writes_[index]),
        deadline_(run_.host().loop) {}
  using PartitionClient::wake;

  void add(lab::NewRecord record) {
    const lab::RecordId id = run_.ledger.sent(run_.lab_now(), record.partition, record.value);
    queue_.push_back({std::move(record), id, owner_.now() + owner_.timeout_});
    ++counts_.sent;
    ++owner_.pending_;
    if (!deadline_.running()) watch_deadline();
  }

  void give_up() {
    while (!queue_.empty()) time_out();
  }

  void begin_epoch() {
    sequence_ = 0;
    has_failed_ = false;
  }

  [[nodiscard]] Duration oldest_wait() const {
    return queue_.empty() ? Duration::zero()
                          : owner_.now() + owner_.timeout_ - queue_.front().deadline;
  }

 private:
  struct Write {
    lab::NewRecord record;
    lab::RecordId id;
    Instant deadline;
  };

  void watch_deadline() {
    while (!queue_.empty() && queue_.front().deadline <= owner_.now()) time_out();
    if (!queue_.empty())
      deadline_.start(queue_.front().deadline - owner_.now(), [this] { watch_deadline(); });
  }

  void time_out() {
    owner_.timed_out_ = true;
    fail_batch(last_error_);
    abandon();
  }

  void send(const BrokerInfo& leader) override {
    // After a failed write the transaction will be aborted, so nothing more is sent in it.
    while (owner_.identity_ && has_failed_ && !queue_.empty()) fail_batch(last_error_);
    if (queue_.empty()) return;
    if (run_.options.idempotent && !owner_.identity_ && producer_id_ == kNoProducerId)
      return ask_for_id(leader);
    if (in_batch_ == 0) fill_batch();
    wire::ProduceRequest request{
        .acks = run_.options.acks,
        .timeout_ms = lab::in_milliseconds(replication_wait(run_.options.units)),
        .topics = {{partition_.topic, {{partition_.index, batch_}}}}};
    if (owner_.identity_) request.transactional_id = run_.options.transactional_id;
    if (request.acks == 0) return send_and_forget(leader, request);
    call(leader, request, [this](const auto& response) { on_answer(answer_in(response)); });
  }

  void ask_for_id(const BrokerInfo& broker) {
    call(broker, wire::InitProducerIdRequest{}, [this](const auto& response) {
      if (!response || response->error != Error::kNone) return start_over(Error::kNone);
      producer_id_ = response->producer_id;
      sequence_ = 0;
      go_on();
    });
  }

  // With acks=0 there is no reply. The broker can report an error only by closing the connection.
  void send_and_forget(const BrokerInfo& leader, const wire::ProduceRequest& request) {
    if (run_.cluster.host(leader.id) == nullptr) return start_over(Error::kNetworkException);
    if (!one_way_ || one_way_->peer() != leader.endpoint) {
      one_way_ = run_.host().network.connect(leader.id, leader.endpoint);
      one_way_->receive([this](const auto& /*end*/) {
        one_way_.reset();
        start_over(Error::kNone);
      });
    }
    one_way_->send(
        wire::encode_request(request, wire::ProduceRequest::kApi.version_max, 0, "model"));
    asked_ = {leader.id, run_.now()};
    on_answer({});
  }

  void fill_batch() {
    std::deque<std::string> ids;
    std::vector<Record> records;
    for (std::size_t bytes = 0; in_batch_ < std::ssize(queue_) && bytes < kBatchBytesMax;
         ++in_batch_) {
      const auto& [record, id, deadline] = queue_[in_batch_];
      records.push_back({Offset{in_batch_},
                         run_.host().loop.unix_time_ms(),
                         record.key,
                         record.value,
                         {{kRecordIdHeader, ids.emplace_back(to_string(id))}}});
      bytes += record.value.size() + kRecordOverheadBytes;
    }
    BatchHeader header;
    if (run_.options.idempotent)
      header = {.producer_id = producer_id_, .producer_epoch = 0, .base_sequence = sequence_};
    if (owner_.identity_) {
      header.attributes = BatchHeader::kTransactional;
      header.producer_id = owner_.identity_->id;
      header.producer_epoch = owner_.identity_->epoch;
    }
    batch_ = build_batch(header, records);
  }

  void on_answer(const wire::ProduceResponse::Partition& answer) {
    if (answer.error != Error::kNone) return on_error(answer.error);
    owner_.note_wait(oldest_wait());
    for (std::int32_t i = 0; i < in_batch_; ++i, queue_.pop_front()) {
      const Offset offset = answer.base_offset == kNoOffset ? kNoOffset : answer.base_offset + i;
      if (run_.options.acks == wire::kAcksAll)
        run_.checker.check_told("producer", partition_, asked_, offset, queue_.front().id);
      run_.ledger.acked(run_.lab_now(), queue_.front().id.index, asked_.broker, offset);
      counts_.count_ack(asked_.broker, offset);
    }
    sequence_ += in_batch_;
    end_batch();
    last_error_ = Error::kRequestTimedOut;
    go_on();
  }

  void on_error(Error error) {
    run_.checker.check_refused(partition_, asked_, error);
    last_error_ = error;
    if (!is_worth_a_retry(error) || retries_++ == run_.options.retries) fail_batch(error);
    start_over(error);
  }

  void on_abandoned() override {
    if (in_batch_ > 0 && retries_++ == run_.options.retries) fail_batch(Error::kRequestTimedOut);
  }

  // Nobody knows whether the batch is in the log, so the sequence numbers cannot continue.
  void fail_batch(Error error) {
    in_batch_ = std::max(in_batch_, 1);
    for (std::int32_t i = 0; i < in_batch_; ++i, queue_.pop_front()) {
      run_.ledger.failed(run_.lab_now(), queue_.front().id.index, error);
    }
    counts_.failed += in_batch_;
    has_failed_ = true;
    producer_id_ = kNoProducerId;
    end_batch();
  }

  void end_batch() {
    owner_.pending_ -= std::exchange(in_batch_, 0);
    retries_ = 0;
  }

  ModelProducer& owner_;
  lab::PartitionWrites& counts_;
  std::deque<Write> queue_;
  std::int32_t in_batch_ = 0;  // How many writes at the front of the queue are in the batch.
  Bytes batch_;
  std::int64_t retries_ = 0;
  Error last_error_ = Error::kRequestTimedOut;
  std::int64_t producer_id_ = kNoProducerId;
  std::int32_t sequence_ = 0;
  bool has_failed_ = false;  // In this epoch.
  std::unique_ptr<Connection> one_way_;
  Timer deadline_;
};

ModelProducer::ModelProducer(ClientRun& run, Duration timeout, TimeoutClock clock)
    : run_(run), timeout_(timeout), clock_(clock) {}

ModelProducer::~ModelProducer() = default;

void ModelProducer::write(std::vector<lab::NewRecord> records) {
  for (lab::NewRecord& record : records) {
    std::unique_ptr<PartitionWriter>& writer = writers_[record.partition];
    if (!writer) writer = std::make_unique<PartitionWriter>(*this, record.partition);
    writer->add(std::move(record));
  }
  for (const auto& [index, writer] : writers_) writer->wake();
}

void ModelProducer::take_identity(Identity identity) {
  identity_ = identity;
  for (const auto& [index, writer] : writers_) writer->begin_epoch();
}

void ModelProducer::note_wait(Duration wait) {
  if (wait < longest_wait_ && now() - longest_wait_at_ <= kRecentFor) return;
  longest_wait_ = wait;
  longest_wait_at_ = now();
}

Duration ModelProducer::recent_wait() const {
  Duration longest = now() - longest_wait_at_ <= kRecentFor ? longest_wait_ : Duration::zero();
  for (const auto& [index, writer] : writers_) longest = std::max(longest, writer->oldest_wait());
  return longest;
}

void ModelProducer::give_up() {
  for (const auto& [index, writer] : writers_) writer->give_up();
}

}  // namespace brokerlab::sim
