// What a leader demands of a batch, and how it tells an idempotent producer's retry from news.
#include "brokerd/log/batch_check.h"
#include "tests/unit/brokerd/log/bench.h"

namespace brokerlab::test {
namespace {

Error admission_of(const Bytes& batch, Properties properties = {}) {
  const auto refusal = admit_batch(batch, Settings(std::move(properties)).topic("t"), 0);
  return refusal ? refusal->error : Error::kNone;
}

// A sound batch of two records, but for what `change` does to its header.
Bytes pair_with(void (*change)(BatchHeader&)) {
  Bytes batch = batch_of({"a", "b"});
  BatchHeader header = *parse_batch_header(batch.view());
  change(header);
  write_batch_header(batch.data(), header);
  return batch;
}

TEST_CASE("A bad batch gets Kafka's error", "[brokerd][log]") {
  const Bytes sound = batch_of({"a", "b"});
  const std::string bytes(sound.view());
  CHECK(admission_of(sound, {{"message.max.bytes", "77"}}) == Error::kNone);
  CHECK(admission_of(sound, {{"message.max.bytes", "76"}}) == Error::kMessageTooLarge);
  CHECK(admission_of(sound, {{"log.segment.bytes", "76"}}) == Error::kRecordListTooLarge);
  CHECK(admission_of(sound, {{"log.cleanup.policy", "compact"}}) == Error::kInvalidRecord);
  CHECK(admission_of(Bytes::copy_of(bytes.substr(0, 76) + "!")) == Error::kCorruptMessage);
  CHECK(admission_of(Bytes::copy_of(bytes + bytes)) == Error::kInvalidRecord);
  CHECK(admission_of({}) == Error::kInvalidRecord);

  void (*const invalid[])(BatchHeader&) = {
      [](BatchHeader& header) { header.base_offset = Offset{1}; },
      [](BatchHeader& header) { header.record_count = 3; },
      [](BatchHeader& header) { header.last_offset_delta = header.record_count++; },
      [](BatchHeader& header) { header.last_offset_delta = --header.record_count - 1; },
      [](BatchHeader& header) { header.producer_id = 1; },
      [](BatchHeader& header) { header.attributes = BatchHeader::kControl; },
  };
  for (const auto& change : invalid)
    CHECK(admission_of(pair_with(change)) == Error::kInvalidRecord);
  const Bytes no_gzip = pair_with([](BatchHeader& header) { header.attributes = 1; });
  CHECK(admission_of(no_gzip) == Error::kUnknownServerError);
}

TEST_CASE("The broker corrects a batch's newest time, or sets its own", "[brokerd][log]") {
  const Bytes batch = pair_with([](BatchHeader& header) { header.max_timestamp = 999; });
  TopicConfig config = Settings({}).topic("t");
  CHECK(!admit_batch(batch, config, 5000));
  CHECK(parse_intact_batch(batch.view()).value().max_timestamp == 1);
  config.log_append_time = true;
  CHECK(!admit_batch(batch, config, 5000));
  CHECK(parse_intact_batch(batch.view()).value().max_timestamp == 5000);
}

// Two records, from producer 7.
Bytes numbered(int sequence, std::int16_t epoch = 1) {
  return batch_of({"a", "b"},
                  {.producer_id = 7, .producer_epoch = epoch, .base_sequence = sequence});
}

std::string verdict_on(Bench& bench, const Bytes& batch) {
  const BatchHeader header = *parse_batch_header(batch.view());
  const ProducerStates& producers = bench.log().producers();
  if (const auto original = producers.find_duplicate(header)) {
    return "retry of " + std::to_string(raw(original->base_offset));
  }
  const auto refusal = producers.check_sequence(header);
  return refusal ? to_string(refusal->error) : "new";
}

TEST_CASE("A producer's last five batches are known, and its next number", "[brokerd][log]") {
  Bench bench;
  CHECK(verdict_on(bench, numbered(100)) == "new");  // A stranger may start anywhere.
  for (int sequence = 100; sequence < 112; sequence += 2) bench.append(numbered(sequence));
  CHECK(verdict_on(bench, numbered(112)) == "new");
  CHECK(verdict_on(bench, numbered(110)) == "retry of 10");
  CHECK(verdict_on(bench, numbered(102)) == "retry of 2");
  for (const int sequence : {100, 111, 113}) {
    CHECK(verdict_on(bench, numbered(sequence)) == "OUT_OF_ORDER_SEQUENCE_NUMBER");
  }
  CHECK(verdict_on(bench, numbered(112, 0)) == "INVALID_PRODUCER_EPOCH");
  CHECK(verdict_on(bench, numbered(112, 2)) == "OUT_OF_ORDER_SEQUENCE_NUMBER");
  CHECK(verdict_on(bench, numbered(0, 2)) == "new");

  bench.append(numbered(INT32_MAX - 1));
  CHECK(verdict_on(bench, numbered(0)) == "new");
}

TEST_CASE("Producer state outlasts a restart, and forgets what is truncated", "[brokerd][log]") {
  Bench bench(Properties{{"log.segment.bytes", "160"}});
  for (int sequence = 0; sequence < 10; sequence += 2) bench.append(numbered(sequence));
  bench.wait();
  SECTION("a kill") {}
  SECTION("a clean stop") { bench.stop(); }
  SECTION("a damaged snapshot") { bench.file("t-0/00000000000000000008.snapshot")[20] ^= 1; }
  bench.start();
  CHECK(verdict_on(bench, numbered(8)) == "retry of 8");
  CHECK(verdict_on(bench, numbered(10)) == "new");
  bench.log().truncate_to(Offset{6});
  CHECK(verdict_on(bench, numbered(4)) == "retry of 4");
  CHECK(verdict_on(bench, numbered(6)) == "new");
}

}  // namespace
}  // namespace brokerlab::test
