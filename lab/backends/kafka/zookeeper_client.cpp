#include "lab/backends/kafka/zookeeper_client.h"

#include <sys/socket.h>

#include "brokerd/io/socket_table.h"
#include "brokerd/wire/frame_splitter.h"
#include "lab/backends/kafka/firewall.h"
#include "lab/backends/process/gateway/messages.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

constexpr int kZooKeeperAnswerSecondsMax = 30;

wire::Reader ask_zookeeper(const Descriptor& socket, const wire::Frame& request) {
  for (const Bytes& piece : request) {
    if (::send(socket.get(), piece.data(), piece.size(), MSG_NOSIGNAL) < 0)
      throw_system_error("write to", "ZooKeeper");
  }
  wire::FrameSplitter splitter(gateway::kFrameBytesMax);
  while (true) {
    if (std::optional<Bytes> frame = splitter.next()) return gateway::reader_of(std::move(*frame));
    const std::span<char> space = splitter.space();
    const ssize_t size = ::recv(socket.get(), space.data(), space.size(), 0);
    if (size <= 0) throw std::runtime_error("ZooKeeper has not answered.");
    splitter.received(size);
  }
}

shm::Outcome read_multi_reply(wire::Reader reply, const std::vector<shm::Op>& ops) {
  using namespace gateway;
  ReplyHeader header;
  reply.field(header);
  shm::Outcome outcome{.code = code_of(header.status)};
  for (std::size_t i = 0; i < ops.size() && outcome.code == shm::Code::kOk; ++i) {
    MultiHeader result;
    Text path{ops[i].path};
    NodeStat stat;
    Status status = Status::kOk;
    reply.field(result);
    if (result.op == OpCode::kCreate) reply.field(path);
    if (result.op == OpCode::kSetData) reply.field(stat);
    if (result.op == OpCode::kError) reply.field(status);
    outcome.code = code_of(status);
    outcome.failed_op = i;
    outcome.results.push_back({path.bytes, stat.stat});
  }
  return outcome;
}

}  // namespace

shm::Outcome write_to_zookeeper(const std::vector<shm::Op>& ops) {
  using namespace gateway;
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{.tv_sec = kZooKeeperAnswerSecondsMax};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in address = io::SocketAddress{INADDR_LOOPBACK, kZooKeeperPort}.for_kernel();
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw_system_error("connect to", "ZooKeeper");
  (void)ask_zookeeper(socket,
                      frame_of(ConnectRequest{.timeout_ms = 1000 * kZooKeeperAnswerSecondsMax}));
  shm::Outcome outcome = read_multi_reply(
      ask_zookeeper(socket, frame_of(RequestHeader{1, OpCode::kMulti}, MultiRequest{ops})), ops);
  (void)ask_zookeeper(socket, frame_of(RequestHeader{2, OpCode::kCloseSession}));
  return outcome;
}

}  // namespace brokerlab::lab
