// TCP, as broker logic sees it: whole frames, on connections that may go silent for ever.
// No callback runs inside the call that asked for it, or after its connection is destroyed.
// A callback may destroy its connection.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "brokerd/base/ids.h"
#include "brokerd/wire/writer.h"

namespace brokerlab {

// Destroying it closes it.
class Connection {
 public:
  // Gets a frame without its size, or nothing if the connection has ended.
  using Receiver = std::function<void(std::optional<Bytes>)>;

  // Only for the tap. It is called just before a frame leaves, which may be inside the call that
  // sends it. It is never called if the frame does not leave, or if the peer has closed by then.
  using OnLeaving = std::function<void()>;

  virtual ~Connection() = default;
  void send(wire::Frame frame) { send_and_tell(std::move(frame), nullptr); }
  virtual void send_and_tell(wire::Frame frame, OnLeaving on_leaving) = 0;
  // Asks for one frame. It comes only when all that was sent has left, so a peer that does not read
  // its replies cannot make them pile up.
  virtual void receive(Receiver receiver) = 0;
  [[nodiscard]] virtual Endpoint peer() const = 0;
};

class Network {
 public:
  using Acceptor = std::function<void(std::unique_ptr<Connection>)>;

  virtual ~Network() = default;
  // Call it once for each port. Returns the reason if the port cannot be had.
  [[nodiscard]] virtual std::optional<std::string> listen(const Endpoint& at,
                                                          Acceptor acceptor) = 0;
  virtual void stop_listening() = 0;
  // Usable at once. If it cannot be made, it ends.
  [[nodiscard]] virtual std::unique_ptr<Connection> connect(BrokerId peer, const Endpoint& at) = 0;
};

}  // namespace brokerlab
