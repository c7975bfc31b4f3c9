#include "lab/ui/http/host_addresses.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

#include <array>
#include <fstream>
#include <memory>
#include <sstream>

namespace brokerlab::lab {
namespace {

// Each line of the kernel's table begins with an interface and a destination. "" if there is none.
std::string default_route_interface() {
  std::ifstream table("/proc/net/route");
  for (std::string line; std::getline(table, line);) {
    std::string interface;
    std::string destination;
    std::istringstream(line) >> interface >> destination;
    if (destination == "00000000") return interface;
  }
  return "";
}

}  // namespace

std::vector<std::string> host_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner(first, ::freeifaddrs);
  const std::string preferred = default_route_interface();
  std::vector<std::string> addresses;
  std::vector<std::string> others;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET ||
        (each->ifa_flags & IFF_RUNNING) == 0 || (each->ifa_flags & IFF_LOOPBACK) != 0)
      continue;
    std::array<char, INET_ADDRSTRLEN> text{};
    ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr,
                text.data(), text.size());
    (each->ifa_name == preferred ? addresses : others).emplace_back(text.data());
  }
  addresses.insert(addresses.end(), others.begin(), others.end());
  return addresses;
}

}  // namespace brokerlab::lab
