// A lab for one run, which is cleared away however the run ends.
#pragma once
#include "lab/cluster/context.h"

namespace brokerlab::lab {

// A new folder in $TMPDIR, which is deleted with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(Console& console);  // The console gets a note if the deletion fails.
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  void keep() { is_kept_ = true; }

 private:
  Console& console_;
  std::string path_;
  bool is_kept_ = false;
};

class ThrowawayLab {
 public:
  // Switches `context` to a new lab in $TMPDIR. With `keep` the lab stays, and a note says where.
  ThrowawayLab(Context& context, const BackendMaker& make_backend, bool keep = false);
  ThrowawayLab(const ThrowawayLab&) = delete;
  ThrowawayLab& operator=(const ThrowawayLab&) = delete;
  ~ThrowawayLab();

 private:
  Context& context_;
  bool keep_;
  TemporaryFolder folder_;
};

}  // namespace brokerlab::lab
