// The wire codec. A round trip hides symmetric mistakes, so it is held against a real client too:
// the hex is what kcat 1.7.1 on librdkafka 2.0.2 sent.
#include <algorithm>

#include "brokerd/log/batch_check.h"
#include "brokerd/log/records.h"
#include "brokerd/wire/api_versions.h"
#include "brokerd/wire/fetch.h"
#include "brokerd/wire/frame_splitter.h"
#include "brokerd/wire/headers.h"
#include "brokerd/wire/list_offsets.h"
#include "brokerd/wire/metadata.h"
#include "brokerd/wire/produce.h"
#include "lab/backends/sim/network.h"
#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

constexpr const char* kApiVersionsHex =
    "0012000300000001000772646b61666b61000b6c696272646b61666b6106322e302e3200";
constexpr const char* kMetadataHex = "0003000400000002000772646b61666b610000000100066f726465727301";
constexpr const char* kListOffsetsHex =
    "0002000200000004000772646b61666b61ffffffff010000000100066f72646572730000000100000000ffffffffff"
    "fffffe";
constexpr const char* kFetchHex =
    "0001000b00000004000772646b61666b61ffffffff000001f400000001032000000100000000ffffffff0000000100"
    "066f72646572730000000100000000ffffffff000000000000002affffffffffffffff00100000000000000000";

// Keys a and b, each with 40 letters x and the header from=kcat. In the order of Compression.
constexpr const char* kProduceStartHex =
    "0000000700000003000772646b61666b61ffffffff000075300000000100066f72646572730000000100000000";
constexpr const char* kPlainHex =
    "000000b10000000000000000000000a50000000002cf076125000000000001000001a2ac23ade3000001a2ac23ade3"
    "ffffffffffffffffffffffffffff000000027200000002615078787878787878787878787878787878787878787878"
    "787878787878787878787878787878787878020866726f6d086b636174720000020262507878787878787878787878"
    "7878787878787878787878787878787878787878787878787878787878020866726f6d086b636174";
constexpr const char* kGzipHex =
    "0000006d0000000000000000000000610000000002c2107f4d000100000001000001a2ac23b04d000001a2ac23b04d"
    "ffffffffffffffffffffffffffff000000021f8b08000000000000032b626060604a0ca820123071a415e5e7726427"
    "2796140135322591a313008c27c73b74000000";
constexpr const char* kSnappyHex =
    "0000005f00000000000000000000005300000000029d75c03a000200000001000001a2ac23b28a000001a2ac23b28a"
    "ffffffffffffffffffffffffffff00000002741c72000000026150789a010040020866726f6d086b63617472000002"
    "0262ce3a00";
constexpr const char* kLz4Hex =
    "000000740000000000000000000000680000000002a7c40f5c000300000001000001a2ac23b4d1000001a2ac23b4d1"
    "ffffffffffffffffffffffffffff0000000204224d18604082280000008f7200000002615078010014ff0202086672"
    "6f6d086b6361747200000202623a001c50086b63617400000000";
constexpr const char* kZstdHex =
    "0000006800000000000000000000005c0000000002a558ea18000400000001000001a2ac23b721000001a2ac23b721"
    "ffffffffffffffffffffffffffff0000000228b52ffd0058150100c87200000002615078020866726f6d086b636174"
    "7200000202620200d3d5b994800b";
constexpr const char* kBatchesHex[] = {kPlainHex, kGzipHex, kSnappyHex, kLz4Hex, kZstdHex};

template <class Request>
std::optional<Request> read_request(std::string_view frame, wire::RequestHeader& header) {
  wire::Reader reader(Bytes::copy_of(frame), 0, false);
  header = wire::read_request_header(reader);
  if (!reader.ok()) return std::nullopt;
  return wire::decode<Request>(wire::request_reader(Request::kApi, header.version, reader.rest()));
}

// It must be written again as the very same bytes, and no part of it may pass for the whole.
template <class Request>
Request captured(const std::string& hex) {
  const std::string frame = from_hex(hex);
  wire::RequestHeader header;
  std::size_t shortest = 0;
  while (shortest < frame.size() && !read_request<Request>(frame.substr(0, shortest), header))
    ++shortest;
  CHECK(shortest == frame.size());
  Request request = read_request<Request>(frame, header).value();
  const wire::Frame again =
      wire::encode_request(request, header.version, header.correlation_id, "rdkafka");
  CHECK(std::string(sim::as_received(again).view()) == frame);
  return request;
}

Bytes captured_batch(int codec) {
  return Bytes::copy_of(from_hex(kBatchesHex[codec]).substr(sizeof(std::int32_t)));
}

TEST_CASE("kcat's requests are read as it meant them", "[brokerd][codec]") {
  const auto versions = captured<wire::ApiVersionsRequest>(kApiVersionsHex);
  CHECK(versions.client_software_name == "librdkafka");
  CHECK(versions.client_software_version == "2.0.2");

  CHECK(captured<wire::MetadataRequest>(kMetadataHex).topics->at(0).name.value() == "orders");

  const auto offsets = captured<wire::ListOffsetsRequest>(kListOffsetsHex);
  CHECK(offsets.topics.at(0).partitions.at(0).timestamp == wire::kEarliestTimestamp);

  const auto fetch = captured<wire::FetchRequest>(kFetchHex);
  CHECK(fetch.replica_id == kNoBroker);
  CHECK(fetch.wait_max_ms == 500);
  CHECK(fetch.bytes_max == 50 << 20);
  CHECK(fetch.topics.at(0).partitions.at(0).fetch_offset == Offset{42});
  CHECK(fetch.topics.at(0).partitions.at(0).bytes_max == 1 << 20);
}

TEST_CASE("kcat's batches are admitted and read, in every compression", "[brokerd][codec]") {
  Settings settings({});
  for (int codec = 0; codec < std::ssize(kBatchesHex); ++codec) {
    CAPTURE(codec);
    const auto request =
        captured<wire::ProduceRequest>(std::string(kProduceStartHex) + kBatchesHex[codec]);
    CHECK(request.acks == wire::kAcksAll);
    const Bytes batch = request.topics.at(0).partitions.at(0).records;
    CHECK(!admit_batch(batch, settings.topic("orders"), 0));
    const BatchHeader header = parse_intact_batch(batch.view()).value();
    CHECK(static_cast<int>(header.compression()) == codec);

    RecordReader reader(header, batch.view());
    std::vector<Record> records;
    while (const Record* record = reader.next()) records.push_back(*record);
    REQUIRE(records.size() == 2);
    CHECK(std::string(*records[1].key) == "b");
    CHECK(std::string(*records[1].value) == std::string(40, 'x'));
    CHECK(std::string(*records[1].headers.at(0).value) == "kcat");

    const Bytes rebuilt = build_batch(header, records);
    CHECK(!admit_batch(rebuilt, settings.topic("orders"), 0));
    if (codec == 0) CHECK((rebuilt.view() == batch.view()));
  }
}

TEST_CASE("A flexible version has compact lengths and tagged fields", "[brokerd][codec]") {
  const wire::FetchResponse::Partition partition{.index = 1,
                                                 .records = Bytes::copy_of("ab"),
                                                 .diverging_epoch = {{LeaderEpoch{3}, Offset{9}}}};
  const std::string start = "000000010000" + std::string(48, 'f') + "00ffffffff036162";
  const std::string epoch_tag = "000d00000003000000000000000900";
  wire::Writer writer(12, true);
  writer.field(partition);
  CHECK(writer.finish_text() == from_hex(start + "01" + epoch_tag));

  // A newer peer adds a tag that is unknown here.
  const std::string newer = from_hex(start + "02" + epoch_tag + "0702abcd");
  const auto read = wire::decode<wire::FetchResponse::Partition>({Bytes::copy_of(newer), 12, true});
  CHECK(read.value().diverging_epoch.value().end == Offset{9});
}

std::string mangled(std::string bytes) {
  for (int changes = pick(1, 6); changes > 0; --changes) {
    const int telling[] = {0, 1, 0x7f, 0x80, 0xff, pick(0, 256)};
    bytes[pick(0, static_cast<int>(bytes.size()))] = static_cast<char>(telling[pick(0, 6)]);
  }
  return bytes;
}

// Whatever can be read at all can be written and read again.
template <class Request>
bool survives(const std::string& hex) {
  std::string frame = mangled(from_hex(hex));
  frame[2] = 0;
  frame[3] = static_cast<char>(pick(Request::kApi.version_min, Request::kApi.version_max + 1));
  wire::RequestHeader header;
  const auto request = read_request<Request>(frame, header);
  if (!request) return true;
  const Bytes again = sim::as_received(wire::encode_request(*request, header.version, 0, ""));
  return read_request<Request>(again.view(), header).has_value();
}

TEST_CASE("Mangled requests and batches are refused or read, and never crash", "[brokerd][codec]") {
  Settings settings({});
  require_property(500, [&] {
    RC_ASSERT(survives<wire::ApiVersionsRequest>(kApiVersionsHex));
    RC_ASSERT(survives<wire::MetadataRequest>(kMetadataHex));
    RC_ASSERT(survives<wire::ListOffsetsRequest>(kListOffsetsHex));
    RC_ASSERT(survives<wire::FetchRequest>(kFetchHex));
    RC_ASSERT(survives<wire::ProduceRequest>(std::string(kProduceStartHex) + kPlainHex));

    // With a right checksum, so that the damage gets as far as the records.
    const Bytes sound = captured_batch(pick(0, 5));
    const Bytes batch = Bytes::copy_of(mangled(std::string(sound.view())));
    write_batch_header(batch.data(), *parse_batch_header(sound.view()));
    if (admit_batch(batch, settings.topic("orders"), 0)) return;
    RecordReader reader(parse_intact_batch(batch.view()).value(), batch.view());
    RC_ASSERT((reader.next() != nullptr && reader.next() != nullptr && reader.ok()));
  });
}

// Returns the frames that are whole by then.
std::vector<std::string> feed(wire::FrameSplitter& splitter, std::string_view bytes) {
  std::vector<std::string> frames;
  while (!bytes.empty()) {
    const std::span<char> space = splitter.space();
    const std::size_t taken = bytes.copy(space.data(), space.size());
    splitter.received(taken);
    bytes.remove_prefix(taken);
    while (const auto frame = splitter.next()) frames.emplace_back(frame->view());
  }
  return frames;
}

TEST_CASE("A stream gives the same frames however it is cut up", "[brokerd][codec]") {
  require_property(100, [] {
    std::vector<std::string> sent(pick(1, 6));
    std::string stream;
    for (std::string& frame : sent) {
      frame.assign(pick(0, 3000), static_cast<char>(pick(0, 256)));
      stream += {0, 0, static_cast<char>(frame.size() >> 8), static_cast<char>(frame.size())};
      stream += frame;
    }
    wire::FrameSplitter splitter(3000);
    std::vector<std::string> received;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = pick(0, 2) == 0 ? pick(1, 5) : pick(1, 2000);
      for (std::string& frame : feed(splitter, stream.substr(at, size))) received.push_back(frame);
    }
    RC_ASSERT((received == sent));
  });
  for (const char* size : {"00000bb9", "ffffffff", "47455420"}) {
    wire::FrameSplitter splitter(3000);
    CHECK(feed(splitter, from_hex(size) + std::string(4000, 'x')).empty());
    CHECK(splitter.bad_size().has_value());
  }
}

}  // namespace
}  // namespace brokerlab::test
