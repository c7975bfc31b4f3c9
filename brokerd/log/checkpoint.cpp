#include "brokerd/log/checkpoint.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"

namespace brokerlab {

std::string format_checkpoint(const std::vector<std::string>& lines) {
  std::string text = fmt::format("0\n{}\n", lines.size());
  for (const std::string& line : lines) text.append(line) += '\n';
  return text;
}

std::optional<std::vector<std::vector<std::string_view>>> parse_checkpoint(std::string_view text,
                                                                           std::size_t width) {
  // Without its line end, the last number may have lost digits.
  if (!text.ends_with('\n')) return std::nullopt;
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  if (lines.size() < 2 || trim(lines[0]) != "0") return std::nullopt;
  if (parse_integer(trim(lines[1])) != std::ssize(lines) - 2) return std::nullopt;
  std::vector<std::vector<std::string_view>> rows;
  for (std::size_t i = 2; i < lines.size(); ++i) {
    if (rows.emplace_back(split(trim(lines[i]), ' ')).size() != width) return std::nullopt;
  }
  return rows;
}

std::string format_offsets(const PartitionOffsets& offsets) {
  std::vector<std::string> lines;
  lines.reserve(offsets.size());
  for (const auto& [partition, offset] : offsets) {
    lines.push_back(fmt::format("{} {} {}", partition.topic, partition.index, offset));
  }
  return format_checkpoint(lines);
}

std::optional<PartitionOffsets> parse_offsets(std::string_view text) {
  const auto rows = parse_checkpoint(text, 3);
  if (!rows) return std::nullopt;
  PartitionOffsets offsets;
  for (const auto& row : *rows) {
    const auto index = parse_integer(row[1]);
    const auto offset = parse_integer(row[2]);
    if (!index || !offset || *offset < 0) return std::nullopt;
    offsets[{std::string(row[0]), static_cast<std::int32_t>(*index)}] = Offset{*offset};
  }
  return offsets;
}

}  // namespace brokerlab
