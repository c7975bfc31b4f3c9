#include "brokerd/log/records.h"

#include <algorithm>

#include "brokerd/log/compression.h"

namespace brokerlab {
namespace {

// Inside records, numbers are zigzag varints: 0, -1, 1, -2 become 0, 1, 2, 3.
void append_number(std::string& out, std::int64_t number) {
  auto value = static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63);
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

void append_bytes(std::string& out, std::optional<std::string_view> bytes) {
  append_number(out, bytes ? std::ssize(*bytes) : -1);
  if (bytes) out += *bytes;
}

// A client may send any timestamp, so sums wrap around as they do in Java.
std::int64_t wrapping_sum(std::uint64_t left, std::uint64_t right) {
  return static_cast<std::int64_t>(left + right);
}

void append_record(std::string& out, const BatchHeader& header, const Record& record) {
  std::string body(1, '\0');  // Attributes, of which there are none.
  append_number(body, wrapping_sum(record.timestamp, -std::uint64_t(header.base_timestamp)));
  append_number(body, record.offset - header.base_offset);
  append_bytes(body, record.key);
  append_bytes(body, record.value);
  append_number(body, std::ssize(record.headers));
  for (const Record::Header& entry : record.headers) {
    append_bytes(body, entry.name);
    append_bytes(body, entry.value);
  }
  append_bytes(out, body);
}

}  // namespace

RecordReader::RecordReader(const BatchHeader& header, std::string_view batch)
    : header_(header),
      rest_(batch.substr(kBatchHeaderBytes, header.size - kBatchHeaderBytes)),
      records_left_(header.record_count) {
  if (header.compression() == Compression::kNone) return;
  ok_ = decompress(header.compression(), rest_, inflated_);
  is_undecodable_ = !ok_;
  rest_ = inflated_;
}

const Record* RecordReader::next() {
  if (!ok_ || records_left_ <= 0) return nullptr;
  --records_left_;
  const std::int64_t size = read_number();
  if (size < 1 || size > std::ssize(rest_)) ok_ = false;
  if (!ok_) return nullptr;
  const std::string_view following = rest_.substr(size);
  rest_ = rest_.substr(1, size - 1);  // Past the attributes.

  record_.timestamp = wrapping_sum(header_.base_timestamp, read_number());
  if ((header_.attributes & BatchHeader::kLogAppendTime) != 0) {
    record_.timestamp = header_.max_timestamp;
  }
  record_.offset = header_.base_offset + static_cast<std::int32_t>(read_number());
  record_.key = read_bytes();
  record_.value = read_bytes();
  record_.headers.clear();
  std::int64_t headers_left = read_number();
  for (; headers_left > 0 && ok_; --headers_left) {
    const auto name = read_bytes();
    if (!name || record_.headers.size() == kHeadersMax) ok_ = false;
    record_.headers.push_back({name.value_or(""), read_bytes()});
  }
  if (headers_left < 0 || !rest_.empty()) ok_ = false;
  rest_ = following;
  return ok_ ? &record_ : nullptr;
}

std::int64_t RecordReader::read_number() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if ((byte & 0x80) == 0) return static_cast<std::int64_t>(value >> 1 ^ -(value & 1));
  }
  ok_ = false;
  return 0;
}

std::optional<std::string_view> RecordReader::read_bytes() {
  const std::int64_t size = read_number();
  if (size > std::ssize(rest_)) ok_ = false;
  if (size < 0 || !ok_) return std::nullopt;
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

Bytes build_batch(BatchHeader header, const std::vector<Record>& records) {
  header.record_count = static_cast<std::int32_t>(records.size());
  if (!records.empty()) {
    header.max_timestamp = records.front().timestamp;
    if ((header.attributes & BatchHeader::kDeleteHorizon) == 0)
      header.base_timestamp = header.max_timestamp;
  }
  std::string body;
  for (const Record& record : records) {
    append_record(body, header, record);
    header.max_timestamp = std::max(header.max_timestamp, record.timestamp);
    header.last_offset_delta = std::max(
        header.last_offset_delta, static_cast<std::int32_t>(record.offset - header.base_offset));
  }
  if (header.compression() != Compression::kNone) body = compress(header.compression(), body);
  Bytes batch(kBatchHeaderBytes + body.size());
  header.size = static_cast<std::int64_t>(batch.size());
  body.copy(batch.data() + kBatchHeaderBytes, body.size());
  write_batch_header(batch.data(), header);
  return batch;
}

}  // namespace brokerlab
