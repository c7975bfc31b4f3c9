// A callback may outlive the object that asked for it: a controller resigns while its write is on
// the way. The object holds a Lifetime, and wraps such callbacks so that they then do nothing.
#pragma once
#include <memory>
#include <utility>

namespace brokerlab {

class Lifetime {
 public:
  Lifetime() = default;
  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;

  template <class Callback>
  [[nodiscard]] auto guard(Callback callback) const {
    return [alive = std::weak_ptr(token_), callback = std::move(callback)](auto&&... args) mutable {
      if (!alive.expired()) callback(std::forward<decltype(args)>(args)...);
    };
  }

  // Says whether the object still exists, and has not called renew().
  [[nodiscard]] auto witness() const {
    return [alive = std::weak_ptr(token_)] { return !alive.expired(); };
  }

  // The callbacks that have been wrapped so far will do nothing.
  void renew() { token_ = std::make_shared<bool>(); }

 private:
  std::shared_ptr<bool> token_ = std::make_shared<bool>();
};

}  // namespace brokerlab
