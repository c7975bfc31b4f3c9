// A Kafka release on this machine, and the command that runs Witness.java on it.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

class Context;

[[nodiscard]] std::string_view witness_source();  // The build puts it into the binary.

class KafkaInstallation {
 public:
  // `folder` has Kafka's jars in libs/. Throws BadUsage if not, or if there is no Java.
  explicit KafkaInstallation(const std::string& folder);

  // Compiles Witness.java and archives the classes that it loads, which halves the start of a JVM.
  // The result is kept in the state folder. It starts servers, so the network must be our own.
  void prepare(Context& context) const;

  [[nodiscard]] std::vector<std::string> command(const std::vector<std::string>& java_options,
                                                 const std::vector<std::string>& arguments) const;

 private:
  std::string java_;
  std::string jars_;  // As a class path.
  std::string cache_;
};

}  // namespace brokerlab::lab
