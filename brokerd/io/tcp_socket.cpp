#include "brokerd/io/tcp_socket.h"

#include <sys/socket.h>

#include <algorithm>
#include <memory>

namespace brokerlab::io {
namespace {

constexpr std::size_t kInboxBytesMax = std::size_t{64} << 10;  // One frame always fits.

// A TLS client whose connection is closed tries again until it times out. This fatal alert, a
// handshake_failure, makes it give up at once.
constexpr std::int32_t kTlsHandshakeStart = 0x1603;
constexpr std::string_view kTlsRefusal{"\x15\x03\x03\x00\x02\x02\x28", 7};

// libuv copies the list of buffers but not the bytes, which must stay until it calls back.
struct PendingWrite {
  uv_write_t request;
  wire::Frame frame;
};

std::size_t inbox_cost(const Bytes& frame) { return sizeof(Bytes) + frame.size(); }

const sockaddr* generic(const sockaddr_in& address) {
  return reinterpret_cast<const sockaddr*>(&address);
}

}  // namespace

TcpSocket::TcpSocket(uv_loop_t* loop, std::size_t frame_bytes_max, std::function<void()> on_change)
    : handle_(this, loop, uv_tcp_init),
      on_change_(std::move(on_change)),
      splitter_(frame_bytes_max) {}

sockaddr_in TcpSocket::accept(uv_stream_t* listener, SocketMemory& memory) {
  memory_ = &memory;
  memory.holders.insert(this);
  sockaddr_in peer{};
  int size = sizeof(peer);
  if (uv_accept(listener, handle_.stream()) != 0 ||
      uv_tcp_getpeername(handle_.get(), reinterpret_cast<sockaddr*>(&peer), &size) != 0) {
    break_off();
  }
  on_connected();
  return peer;
}

void TcpSocket::connect(const std::optional<sockaddr_in>& from,
                        const std::optional<sockaddr_in>& to) {
  const auto on_result = [](uv_connect_t* request, int status) noexcept {
    auto* socket = owner_of<TcpSocket>(request->handle);
    delete request;
    if (socket == nullptr) return;
    if (status != 0) socket->break_off();
    socket->on_connected();
    socket->notify();
  };
  auto* request = new uv_connect_t;
  if (!to || (from && uv_tcp_bind(handle_.get(), generic(*from), 0) != 0) ||
      uv_tcp_connect(request, handle_.get(), generic(*to), on_result) != 0) {
    delete request;
    break_off();
  }
}

void TcpSocket::write(wire::Frame frame) {
  if (broken_) return;
  std::vector<uv_buf_t> buffers;
  buffers.reserve(frame.size());
  for (const Bytes& piece : frame) buffers.push_back(uv_buf_init(piece.data(), piece.size()));

  // Most frames leave at once, and need no callback.
  int written = uv_try_write(handle_.stream(), buffers.data(), buffers.size());
  auto unsent = buffers.begin();
  for (; written > 0 && static_cast<std::size_t>(written) >= unsent->len; ++unsent) {
    written -= static_cast<int>(unsent->len);
  }
  if (unsent == buffers.end()) return;
  if (written > 0) *unsent = uv_buf_init(unsent->base + written, unsent->len - written);

  const auto on_written = [](uv_write_t* request, int status) noexcept {
    auto* socket = owner_of<TcpSocket>(request->handle);
    delete owner_of<PendingWrite>(request);
    if (socket == nullptr) return;
    if (--socket->writes_pending_ == 0) socket->writing_bytes_ = 0;
    socket->account();
    if (status != 0) socket->break_off();
    socket->notify();
  };
  auto pending = std::make_unique<PendingWrite>(PendingWrite{{}, std::move(frame)});
  pending->request.data = pending.get();
  if (uv_write(&pending->request, handle_.stream(), &*unsent, buffers.end() - unsent, on_written) !=
      0) {
    return break_off();
  }
  ++writes_pending_;
  for (const Bytes& piece : pending->frame) writing_bytes_ += piece.size();
  account();
  static_cast<void>(pending.release());
}

// Only a failed write shows that the peer has gone, and not just finished sending. Its waiting
// requests go too, as in Kafka: a client that gave up may have left hundreds, and each could hold
// this socket for a whole request timeout.
void TcpSocket::break_off() {
  ended_ = broken_ = true;
  inbox_.clear();
  inbox_bytes_ = 0;
  account();
  read_if_there_is_room();
}

Bytes TcpSocket::take() {
  Bytes frame = std::move(inbox_.front());
  inbox_.pop_front();
  inbox_bytes_ -= inbox_cost(frame);
  account();
  read_if_there_is_room();
  return frame;
}

void TcpSocket::on_connected() {
  connected_ = true;
  uv_tcp_nodelay(handle_.get(), 1);
  read_if_there_is_room();
}

void TcpSocket::on_read(ssize_t size) {
  if (size == 0) return;  // Not the end of the stream: there was just nothing to read.
  if (size > 0) splitter_.received(size);
  while (auto frame = splitter_.next()) {
    inbox_bytes_ += inbox_cost(*frame);
    inbox_.push_back(std::move(*frame));
  }
  account();
  if (bad_size().value_or(0) >> 16 == kTlsHandshakeStart) write({Bytes::copy_of(kTlsRefusal)});
  ended_ = ended_ || size < 0 || splitter_.bad_size();
  read_if_there_is_room();
  if (ended_ || !inbox_.empty()) notify();
}

void TcpSocket::read_if_there_is_room() {
  const bool wanted = connected_ && !ended_ && inbox_bytes_ < kInboxBytesMax;
  if (std::exchange(reading_, wanted) == wanted) return;
  if (!wanted) {
    uv_read_stop(handle_.stream());
    return;
  }
  uv_read_start(
      handle_.stream(),
      [](uv_handle_t* handle, std::size_t /*suggested*/, uv_buf_t* buffer) noexcept {
        const std::span<char> space = owner_of<TcpSocket>(handle)->splitter_.space();
        *buffer = uv_buf_init(space.data(), space.size());
      },
      [](uv_stream_t* stream, ssize_t size, const uv_buf_t* /*buffer*/) noexcept {
        owner_of<TcpSocket>(stream)->on_read(size);
      });
}

void TcpSocket::account() {
  if (memory_ == nullptr) return;
  SocketMemory& memory = *memory_;
  const std::size_t held = splitter_.buffered() + inbox_bytes_ + writing_bytes_;
  memory.bytes += held - std::exchange(accounted_bytes_, held);
  if (memory.bytes <= SocketMemory::kBytesMax) return;
  TcpSocket* greediest =
      *std::ranges::max_element(memory.holders, {}, &TcpSocket::accounted_bytes_);
  greediest->stop_accounting();
  // Its reads and writes then fail, and it ends as any broken socket does.
  ::shutdown(greediest->descriptor(), SHUT_RDWR);
}

int TcpSocket::descriptor() const {
  uv_os_fd_t number = -1;
  uv_fileno(reinterpret_cast<uv_handle_t*>(handle_.get()), &number);
  return number;
}

void TcpSocket::stop_accounting() {
  if (memory_ == nullptr) return;
  memory_->bytes -= accounted_bytes_;
  std::exchange(memory_, nullptr)->holders.erase(this);
}

void TcpSocket::notify() {
  const std::function<void()> on_change = on_change_;  // The call may destroy the member.
  on_change();
}

}  // namespace brokerlab::io
