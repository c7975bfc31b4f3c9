#include "lab/backends/process/gateway/messages.h"

#include <utility>

#include "brokerd/base/ids.h"

namespace brokerlab::gateway {
namespace {

constexpr std::pair<shm::Code, Status> kStatusOfCode[] = {
    {shm::Code::kOk, Status::kOk},
    {shm::Code::kNoNode, Status::kNoNode},
    {shm::Code::kNodeExists, Status::kNodeExists},
    {shm::Code::kBadVersion, Status::kBadVersion},
    {shm::Code::kNotEmpty, Status::kNotEmpty},
    {shm::Code::kNoChildrenForEphemerals, Status::kNoChildrenForEphemerals},
    {shm::Code::kSessionExpired, Status::kSessionExpired},
};

}  // namespace

Status status_of(shm::Code code) {
  for (const auto& [known, status] : kStatusOfCode) {
    if (known == code) return status;
  }
  return Status::kBadArguments;
}

shm::Code code_of(Status status) {
  for (const auto& [code, known] : kStatusOfCode) {
    if (known == status) return code;
  }
  return shm::Code::kBadArguments;
}

void Text::describe(wire::Reader& reader, Text& self) {
  self.is_null = reader.rest().view().starts_with("\xff\xff\xff\xff");
  Bytes bytes;
  reader.field(bytes);
  self.bytes = bytes.view();
}

void Text::describe(wire::Writer& writer, const Text& self) {
  self.is_null ? writer.field(std::int32_t{-1}) : writer.field(Bytes::copy_of(self.bytes));
}

wire::Frame frame_of_notification(shm::Notification::Kind kind, const std::string& path) {
  constexpr ReplyHeader kOfNotification{.xid = -1, .zxid = -1};
  constexpr std::int32_t kConnected = 3;
  // The protocol counts the kinds from 1, in the same order.
  return frame_of(kOfNotification, std::int32_t{raw(kind) + 1}, kConnected, Text{path});
}

void MultiRequest::describe(wire::Writer& writer, const MultiRequest& self) {
  for (const shm::Op& op : self.ops) {
    const Text data{op.data, op.is_null};
    if (op.kind == shm::Op::Kind::kCreate) {
      const auto mode =
          static_cast<CreateRequest::Mode>((op.ephemeral ? 1 : 0) + (op.sequential ? 2 : 0));
      writer.field(MultiHeader{OpCode::kCreate});
      writer.field(CreateRequest{{op.path}, data, {Acl{}}, mode});
    } else if (op.kind == shm::Op::Kind::kSet) {
      writer.field(MultiHeader{OpCode::kSetData});
      writer.field(SetDataRequest{{op.path}, data, op.version});
    } else {
      writer.field(
          MultiHeader{op.kind == shm::Op::Kind::kDelete ? OpCode::kDelete : OpCode::kCheck});
      writer.field(VersionRequest{{op.path}, op.version});
    }
  }
  writer.field(MultiHeader{.done = true});
}

}  // namespace brokerlab::gateway
