#include "brokerd/log/recompression.h"

namespace brokerlab {

std::optional<Compression> codec_of(const TopicConfig& config) {
  constexpr std::pair<std::string_view, Compression> kNames[] = {
      {"uncompressed", Compression::kNone},
      {"gzip", Compression::kGzip},
      {"snappy", Compression::kSnappy},
      {"lz4", Compression::kLz4},
      {"zstd", Compression::kZstd}};
  for (const auto& [name, codec] : kNames) {
    if (name == config.compression) return codec;
  }
  return std::nullopt;
}

Bytes in_codec_of(const TopicConfig& config, const Bytes& batch) {
  BatchHeader header = *parse_batch_header(batch.view());
  const std::optional<Compression> codec = codec_of(config);
  if (!codec || codec == header.compression()) return batch;
  RecordReader reader(header, batch.view());
  std::vector<Record> records;
  while (const Record* record = reader.next()) records.push_back(*record);
  header.attributes = static_cast<std::int16_t>(
      (header.attributes & ~BatchHeader::kCompressionMask) | static_cast<int>(*codec));
  return build_batch(header, records);
}

}  // namespace brokerlab
