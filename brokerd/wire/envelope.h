// Envelope: in KRaft mode a broker passes a client's request on to the active controller.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct EnvelopeResponse {
  Bytes response;  // With its header, and without its size. It is empty after an error.
  Error error = Error::kNone;
  static void describe(auto& wire, auto& self) {
    wire.field(self.response);
    wire.field(self.error);
  }
};

struct EnvelopeRequest {
  static constexpr Api kApi{
      .key = ApiKey::kEnvelope, .version_min = 0, .version_max = 0, .version_flexible = 0};
  using Response = EnvelopeResponse;

  Bytes request;  // With its header, and without its size.
  Bytes principal;
  Bytes client_address;
  static void describe(auto& wire, auto& self) {
    wire.field(self.request);
    wire.field(self.principal);
    wire.field(self.client_address);
  }
};

}  // namespace brokerlab::wire
