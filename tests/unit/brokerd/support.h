// Short ways to write down what the broker's rules take.
#pragma once
#include <initializer_list>

#include "brokerd/base/ids.h"

namespace brokerlab::test {

inline BrokerList brokers(std::initializer_list<int> ids) {
  BrokerList list;
  for (const int id : ids) list.push_back(BrokerId{id});
  return list;
}

}  // namespace brokerlab::test
