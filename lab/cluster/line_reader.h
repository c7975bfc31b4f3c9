// Reads the lines of a file that another process is appending to, and may cut or rotate.
#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "lab/cluster/files.h"

namespace brokerlab::lab {

class LineReader {
 public:
  using OnLine = std::function<void(std::string_view)>;

  // The file need not exist yet. Of what it holds already, only the last `tail_bytes` are read.
  explicit LineReader(std::string path, std::int64_t tail_bytes = INT64_MAX);

  // Passes on each whole line that is new since the last call.
  void read(const OnLine& on_line);

 private:
  void drain(const OnLine& on_line);

  std::string path_;
  Descriptor file_;
  std::int64_t position_ = 0;
  std::string unfinished_;
};

}  // namespace brokerlab::lab
