#include "brokerd/io/link.h"

#include <fmt/core.h>

#include "brokerd/io/addresses.h"
#include "brokerd/io/common/stopped_frame.h"
#include "brokerd/wire/headers.h"

namespace brokerlab::io {
namespace {

constexpr std::size_t kResponseBytesMax = std::size_t{1} << 30;

}  // namespace

Link::Link(Links& links, std::size_t frame_bytes_max)
    : links_(links),
      socket_(links.loop.uv(), frame_bytes_max, [this] { advance(); }),
      timer_(links.loop) {
  links.all.insert(this);
}

Link::Link(Links& links, uv_stream_t* listener, PortKind port, std::size_t request_bytes_max)
    : Link(links, request_bytes_max) {
  const sockaddr_in source = socket_.accept(listener, links.memory);
  peer_ = endpoint_of(source);
  opener_ = party_at(source);
  acceptor_ = raw(links.self);
  port_ = port;
  accepted_ = true;
  parked_ = is_cut();
}

Link::Link(Links& links, BrokerId peer, PortKind port, Endpoint at)
    : Link(links, kResponseBytesMax) {
  peer_ = std::move(at);
  opener_ = raw(links.self);
  acceptor_ = raw(peer);
  port_ = port;
}

void Link::send_and_tell(wire::Frame frame, OnLeaving on_leaving) {
  spring_reply_trap();
  if (hung_up_) return;
  if (is_cut()) note_stopped_frame(frame);
  std::size_t bytes = 0;
  for (const Bytes& piece : frame) bytes += piece.size();
  Instant due = passage_ends(links_.sending_until, bytes);
  if (const shm::Fault* slow = slowness()) due += Duration{slow->delay_ns};
  if (const shm::Fault* far = delay()) due += Duration{far->delay_ns};
  outbox_.push_back({std::move(frame), due, std::move(on_leaving)});
  send_what_is_due();
}

void Link::receive(Receiver receiver) {
  spring_reply_trap();  // The last request had no reply.
  receiver_ = std::move(receiver);
  if (hung_up_ || socket_.has_ended() || socket_.peek() != nullptr) advance_at(links_.loop.now());
}

bool Link::is_cut() const {
  const shm::FaultTable& faults = links_.loop.controls().faults();
  if (port_ == PortKind::kController)
    return !faults.reaches_controller(opener_, acceptor_, links_.voters);
  return faults.find_cut(opener_, acceptor_) != nullptr;
}

const shm::Fault* Link::slowness() const {
  return links_.loop.controls().faults().find(shm::Fault::Kind::kSlow, raw(links_.self));
}

const shm::Fault* Link::delay() const {
  const shm::Party other_end = accepted_ ? opener_ : acceptor_;
  return links_.loop.controls().faults().find_delay(raw(links_.self), other_end);
}

Instant Link::passage_ends(Instant& busy_until, std::size_t bytes) const {
  const Instant now = links_.loop.now();
  const shm::Fault* slow = slowness();
  if (slow == nullptr || slow->bytes_per_second == 0) return busy_until = now;
  const Duration passage =
      Duration{std::chrono::seconds{1}} * std::int64_t(bytes) / slow->bytes_per_second;
  return busy_until = std::max(busy_until, now) + passage;
}

// If not, it looks again when it is.
bool Link::is_due(Instant due) {
  if (due <= links_.loop.now() || (slowness() == nullptr && delay() == nullptr)) return true;
  advance_at(due);
  return false;
}

void Link::advance_at(Instant time) {
  timer_.start(time - links_.loop.now(), [this] { advance(); });
}

void Link::advance() {
  send_what_is_due();
  if (!receiver_) return;
  if (hung_up_ || (parked_ && socket_.has_ended())) return hand_over(std::nullopt);
  if (is_cut()) return note_stopped_client();
  parked_ = false;
  if (!outbox_.empty() || socket_.is_writing()) return;
  if (socket_.peek() != nullptr) return deliver_frame();
  if (!socket_.has_ended()) return;
  if (const auto size = socket_.bad_size()) {
    links_.journal.warn(
        fmt::format("Closed the connection with {}: it announced a frame of {} bytes. "
                    "That is not Kafka's protocol, or is past socket.request.max.bytes.",
                    to_string(peer_), *size));
  }
  hand_over(std::nullopt);
}

void Link::send_what_is_due() {
  while (!outbox_.empty() && !is_cut() && is_due(outbox_.front().due)) {
    if (!accepted_ && !std::exchange(dialled_, true)) {
      const auto target = resolve(peer_);
      socket_.connect(target ? source_address(links_.self, *target) : std::nullopt, target);
    }
    // This comes first, so that a kill cannot fall between a reply and the note of that reply.
    if (outbox_.front().on_leaving && !socket_.has_ended()) outbox_.front().on_leaving();
    socket_.write(std::move(outbox_.front().frame));
    outbox_.pop_front();
  }
}

void Link::deliver_frame() {
  const Bytes& frame = *socket_.peek();
  if (!next_frame_due_) next_frame_due_ = passage_ends(links_.receiving_until, frame.size());
  if (!is_due(*next_frame_due_)) return;
  if (accepted_ && frame.size() >= sizeof(wire::ApiKey)) {
    const auto api = wire::load<wire::ApiKey>(frame.data());
    learn_of_request(frame);
    if (links_.traps.spring(api, TrapMoment::kBeforeHandling)) return hand_over(std::nullopt);
    if (is_cut()) return;  // The trap has isolated this broker.
    if (links_.traps.is_set(api, TrapMoment::kAtReply)) trapped_request_ = api;
  }
  next_frame_due_.reset();
  has_noted_stop_ = false;
  hand_over(socket_.take());
}

void Link::learn_of_request(const Bytes& frame) {
  request_ = wire::load<wire::ApiKey>(frame.data());
  if (client_id_ || !is_from_client()) return;
  wire::Reader reader(frame, 0, false);
  client_id_ = TraceEntry::Name(wire::read_request_header(reader).client_id.value_or("")).view();
}

void Link::note_stopped_frame(const wire::Frame& frame) {
  using enum TraceEntry::Kind;
  constexpr std::size_t kSizeBytes = sizeof(std::int32_t);
  if (!accepted_ && frame.front().size() < kSizeBytes + sizeof(wire::ApiKey)) return;
  TraceEntry entry =
      accepted_ ? stopped_frame(kStoppedReply, request_, opener_, client_id_.value_or(""))
                : stopped_frame(kStoppedRequest,
                                wire::load<wire::ApiKey>(frame.front().data() + kSizeBytes),
                                acceptor_, "");
  links_.tap.trace(entry);
}

// A broker notes its own requests when it sends them. A client cannot.
void Link::note_stopped_client() {
  const Bytes* const frame = socket_.peek();
  if (!is_from_client() || frame == nullptr || frame->size() < sizeof(wire::ApiKey)) return;
  if (std::exchange(has_noted_stop_, true)) return;
  learn_of_request(*frame);
  TraceEntry entry =
      stopped_frame(TraceEntry::Kind::kStoppedRequest, request_, opener_, client_id_.value_or(""));
  links_.tap.trace(entry);
}

void Link::spring_reply_trap() {
  const auto api = std::exchange(trapped_request_, std::nullopt);
  if (api && links_.traps.spring(*api, TrapMoment::kAtReply)) hung_up_ = true;
}

// The receiver may destroy this link, so nothing follows.
void Link::hand_over(std::optional<Bytes> frame) {
  links_.loop.note_activity();
  std::exchange(receiver_, nullptr)(std::move(frame));
}

}  // namespace brokerlab::io
