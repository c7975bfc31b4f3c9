// A lab for one run, which is cleared away however the run ends.
#pragma once
#include "lab/cluster/context.h"

namespace brokerlab::lab {

class ThrowawayLab {
 public:
  // Points `context` at a new folder in $TMPDIR. With `keep` the lab stays, and a note says where.
  explicit ThrowawayLab(Context& context, bool keep = false);
  ThrowawayLab(const ThrowawayLab&) = delete;
  ThrowawayLab& operator=(const ThrowawayLab&) = delete;
  ~ThrowawayLab();

 private:
  Context& context_;
  bool keep_;
};

}  // namespace brokerlab::lab
