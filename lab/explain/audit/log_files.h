// Reads a replica's log straight from its segment files. It needs no broker, changes nothing, and
// can run while a broker appends to the files or cuts them.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/log/markers.h"
#include "brokerd/log/records.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {

class LogCursor {
 public:
  enum class Markers { kSkip, kVisit };  // In a batch, a marker has the form of a record.

  // It stands at the first record. A log that has no folder is empty.
  LogCursor(const std::string& log_dir, const TopicPartition& partition,
            Markers markers = Markers::kSkip);

  // Null after the last record. These three are valid until the next `advance`.
  [[nodiscard]] const Record* record() const { return record_; }
  [[nodiscard]] const BatchHeader& header() const { return header_; }
  [[nodiscard]] std::string_view batch() const { return batch_; }
  [[nodiscard]] std::optional<Marker> marker() const { return parse_marker(header_, batch_); }
  void advance();

  [[nodiscard]] Offset start() const { return start_; }  // Of the first segment.
  [[nodiscard]] Offset end() const { return end_; }      // Of the batches read so far.
  // As in a broker's recovery, the log ends at the first batch that is cut short or damaged.
  // This is how many bytes lie beyond it.
  [[nodiscard]] std::int64_t torn_bytes() const { return torn_bytes_; }

 private:
  [[nodiscard]] bool next_batch();
  [[nodiscard]] bool next_segment();
  [[nodiscard]] std::string_view buffered(std::int64_t wanted);
  void give_up_the_rest();

  Markers markers_;
  std::vector<std::string> segments_;  // Those yet to be opened, the next one last.
  std::string path_;
  Descriptor file_;
  std::int64_t unread_bytes_ = 0;  // Of the open segment, as long as it was when we opened it.
  std::string buffer_;
  std::size_t used_ = 0;

  BatchHeader header_;
  std::string_view batch_;
  std::optional<RecordReader> reader_;
  const Record* record_ = nullptr;
  Offset start_{0};
  Offset end_{0};
  std::int64_t torn_bytes_ = 0;
};

// From replication-offset-checkpoint, which a broker saves only every few seconds.
[[nodiscard]] std::optional<Offset> saved_high_watermark(const std::string& log_dir,
                                                         const TopicPartition& partition);

}  // namespace brokerlab::lab
