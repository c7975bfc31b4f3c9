// ListGroups, DescribeGroups and DeleteGroups. Each broker answers for the groups it coordinates.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct ListGroupsResponse {
  struct Group {
    std::string id;
    std::string protocol_type;
    std::string state;
    std::string type;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.protocol_type);
      if (wire.version() >= 4) wire.field(self.state);
      if (wire.version() >= 5) wire.field(self.type);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<Group> groups;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.groups);
  }
};

struct ListGroupsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kListGroups, .version_min = 0, .version_max = 5, .version_flexible = 3};
  using Response = ListGroupsResponse;

  std::vector<std::string> states;  // Here and below, empty allows any.
  std::vector<std::string> types;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 4) wire.field(self.states);
    if (wire.version() >= 5) wire.field(self.types);
  }
};

struct DescribeGroupsResponse {
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    Bytes metadata;
    Bytes assignment;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      if (wire.version() >= 4) wire.field(self.instance_id);
      wire.field(self.client_id);
      wire.field(self.client_host);
      wire.field(self.metadata);
      wire.field(self.assignment);
    }
  };
  struct Group {
    Error error = Error::kNone;
    std::string id;
    std::string state;
    std::string protocol_type;
    std::string protocol;
    std::vector<Member> members;
    std::int32_t authorized_operations = kOperationsNotAsked;
    std::optional<std::string> error_message;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      if (wire.version() >= 6) wire.field(self.error_message);
      wire.field(self.id);
      wire.field(self.state);
      wire.field(self.protocol_type);
      wire.field(self.protocol);
      wire.field(self.members);
      if (wire.version() >= 3) wire.field(self.authorized_operations);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.field(self.groups);
  }
};

struct DescribeGroupsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDescribeGroups, .version_min = 0, .version_max = 5, .version_flexible = 5};
  using Response = DescribeGroupsResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;
  static void describe(auto& wire, auto& self) {
    wire.field(self.groups);
    if (wire.version() >= 3) wire.field(self.include_authorized_operations);
  }
};

struct DeleteGroupsResponse {
  struct Group {
    std::string id;
    Error error = Error::kNone;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.error);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.groups);
  }
};

struct DeleteGroupsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDeleteGroups, .version_min = 0, .version_max = 2, .version_flexible = 2};
  using Response = DeleteGroupsResponse;

  std::vector<std::string> groups;
  static void describe(auto& wire, auto& self) { wire.field(self.groups); }
};

}  // namespace brokerlab::wire
