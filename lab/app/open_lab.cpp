#include "lab/app/open_lab.h"

#include "lab/backends/kafka/kafka_backend.h"
#include "lab/backends/kafka/kafka_state.h"
#include "lab/backends/process/process_backend.h"

namespace brokerlab::lab {

std::shared_ptr<Backend> open_lab(const std::string& folder) {
  return runs_kafka(folder) ? open_kafka_lab(folder) : open_process_lab(folder);
}

}  // namespace brokerlab::lab
