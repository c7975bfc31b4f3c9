// The notes of what has silenced each node, in the lab's shared memory.
#pragma once
#include "brokerd/io/common/silence.h"
#include "shm/controls.h"

namespace brokerlab::io {

class SilenceFiles : public SilenceNotes {
 public:
  explicit SilenceFiles(shm::Controls& controls) : controls_(controls) {}

  [[nodiscard]] shm::Silence get(BrokerId node) const override {
    return controls_.silence(raw(node));
  }
  void set(BrokerId node, shm::Silence silence) override {
    controls_.set_silence(raw(node), silence);
  }

 private:
  shm::Controls& controls_;
};

}  // namespace brokerlab::io
