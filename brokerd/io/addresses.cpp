#include "brokerd/io/addresses.h"

#include <arpa/inet.h>
#include <netdb.h>

#include <cstring>

namespace brokerlab::io {
namespace {

constexpr std::uint32_t kFirstBrokerAddress = 0x7f000100;  // 127.0.1.0
constexpr std::uint32_t kLastBrokerAddress = 0x7ffffffe;

}  // namespace

std::optional<sockaddr_in> resolve(const Endpoint& endpoint) {
  sockaddr_in address{.sin_family = AF_INET};
  if (::inet_pton(AF_INET, endpoint.host.c_str(), &address.sin_addr) != 1) {
    const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (::getaddrinfo(endpoint.host.c_str(), nullptr, &wanted, &found) != 0) return std::nullopt;
    std::memcpy(&address, found->ai_addr, sizeof(address));
    ::freeaddrinfo(found);
  }
  address.sin_port = htons(static_cast<std::uint16_t>(endpoint.port));
  return address;
}

Endpoint endpoint_of(const sockaddr_in& address) {
  char host[INET_ADDRSTRLEN] = "";
  ::inet_ntop(AF_INET, &address.sin_addr, host, sizeof(host));
  return {host, ntohs(address.sin_port)};
}

std::optional<sockaddr_in> source_address(BrokerId self, const sockaddr_in& target) {
  const bool is_loopback = ntohl(target.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  const std::uint32_t number = kFirstBrokerAddress + static_cast<std::uint32_t>(self);
  if (!is_loopback || number > kLastBrokerAddress) return std::nullopt;
  return sockaddr_in{.sin_family = AF_INET, .sin_addr = {htonl(number)}};
}

shm::Party party_at(const sockaddr_in& source) {
  const std::uint32_t number = ntohl(source.sin_addr.s_addr);
  if (number < kFirstBrokerAddress || number > kLastBrokerAddress) return shm::kClients;
  return static_cast<shm::Party>(number - kFirstBrokerAddress);
}

}  // namespace brokerlab::io
