// What a node in KRaft mode has in place of a registry client. Any use of it is a bug.
#pragma once
#include <cstdlib>

#include "brokerd/seam/registry_client.h"

namespace brokerlab::io {

class NoRegistry : public RegistryClient {
 public:
  void connect(Duration /*session_timeout*/, Listener /*listener*/) override { std::abort(); }
  void close(EventId /*cause*/) override { std::abort(); }
  void read(std::vector<Read> /*reads*/, std::function<void(Readings)> /*done*/) override {
    std::abort();
  }
  void write(std::vector<shm::Op> /*ops*/, EventId /*cause*/,
             std::function<void(const shm::Outcome&)> /*done*/) override {
    std::abort();
  }
};

}  // namespace brokerlab::io
