// How brokerd is called. Its --help and its man page are both made of these.
#pragma once

namespace brokerlab {

inline constexpr const char* kBrokerdSynopsis = "brokerd FILE [--override KEY=VALUE]...";
inline constexpr const char* kBrokerdDetails =
    R"(Example: brokerd server.properties --override broker.id=2

Runs one broker until SIGTERM or Ctrl-C. `ctl up` does this for you.
FILE is a server.properties:

  broker.id=1
  listeners=PLAINTEXT://127.0.0.1:19092
  log.dirs=/tmp/my-lab/data-1
  zookeeper.connect=/tmp/my-lab

zookeeper.connect names the lab's folder, which all its brokers share.)";

}  // namespace brokerlab
