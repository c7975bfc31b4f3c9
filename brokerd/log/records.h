// The records inside a batch.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/bytes.h"
#include "brokerd/log/record_batch.h"

namespace brokerlab {

// A record with more is malformed. Two bytes make a header, which takes forty to hold.
inline constexpr std::size_t kHeadersMax = 1'000'000;

// The views point into the batch, or into the RecordReader that gave the record.
struct Record {
  struct Header {
    std::string_view name;
    std::optional<std::string_view> value;
  };
  Offset offset{0};
  std::int64_t timestamp = 0;
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;
  std::vector<Header> headers;
};

class RecordReader {
 public:
  // `batch` is a whole batch, and `header` is its header.
  RecordReader(const BatchHeader& header, std::string_view batch);
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  // The next record, valid until the next call. Null at the end, or at the first fault.
  [[nodiscard]] const Record* next();
  [[nodiscard]] bool is_undecodable() const { return is_undecodable_; }  // As its codec says.
  // After the last record: whether the batch held just the records that its header promised.
  [[nodiscard]] bool ok() const { return ok_ && records_left_ == 0 && rest_.empty(); }

 private:
  std::int64_t read_number();
  std::optional<std::string_view> read_bytes();

  BatchHeader header_;
  std::string inflated_;
  std::string_view rest_;
  std::int32_t records_left_;
  bool ok_ = true;
  bool is_undecodable_ = false;
  Record record_;
};

// A batch of `records`, whose offsets rise from `header.base_offset`. Size, count, timestamps and
// checksum are worked out; the last offset delta is raised to cover the records. The batch is
// compressed as `header.attributes` says.
[[nodiscard]] Bytes build_batch(BatchHeader header, const std::vector<Record>& records);

}  // namespace brokerlab
