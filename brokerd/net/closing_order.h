// Containers for whatever holds a connection. Each connection that closes draws a delay in the
// simulator, so the order matters to a seed. The standard leaves it open in which order a container
// destroys its elements, and the libraries of g++ and of a browser differ. These two fix that
// order.
#pragma once
#include <iterator>
#include <map>
#include <vector>

namespace brokerlab {

// It destroys the entry with the highest key first.
template <class Key, class Value>
class ClosingMap : public std::map<Key, Value> {
 public:
  ClosingMap() = default;
  ClosingMap(const ClosingMap&) = delete;
  ClosingMap& operator=(const ClosingMap&) = delete;
  ~ClosingMap() { clear(); }

  void clear() {
    while (!this->empty()) this->erase(std::prev(this->end()));
  }
};

// It destroys its first element first. An element is a pointer or a function.
template <class Value>
class ClosingList : public std::vector<Value> {
 public:
  ClosingList() = default;
  ClosingList(const ClosingList&) = delete;
  ClosingList& operator=(const ClosingList&) = delete;
  ~ClosingList() { clear(); }

  void clear() {
    for (Value& element : *this) element = nullptr;
    std::vector<Value>::clear();
  }
};

}  // namespace brokerlab
