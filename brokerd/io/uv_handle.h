// Owns a libuv handle. A handle must keep its address until its close callback, which comes after
// the owner is gone, so it lives on the heap and that callback frees it.
#pragma once
#include <uv.h>

#include <type_traits>

namespace brokerlab::io {

template <class Handle>
class UvHandle {
 public:
  // `init` is the libuv function for this kind of handle. Callbacks find `owner` with owner_of.
  template <class... Arguments>
  UvHandle(void* owner, uv_loop_t* loop, int (*init)(uv_loop_t*, Handle*, Arguments...),
           std::type_identity_t<Arguments>... arguments) {
    init(loop, handle_, arguments...);
    handle_->data = owner;
  }
  UvHandle(const UvHandle&) = delete;
  UvHandle& operator=(const UvHandle&) = delete;
  ~UvHandle() {
    handle_->data = nullptr;  // Cancelled requests still call back.
    uv_close(reinterpret_cast<uv_handle_t*>(handle_),
             [](uv_handle_t* closed) { delete reinterpret_cast<Handle*>(closed); });
  }

  [[nodiscard]] Handle* get() const { return handle_; }
  [[nodiscard]] uv_stream_t* stream() const { return reinterpret_cast<uv_stream_t*>(handle_); }

 private:
  Handle* handle_ = new Handle;
};

// Null once the owner is gone.
template <class Owner>
[[nodiscard]] Owner* owner_of(const auto* handle) {
  return static_cast<Owner*>(handle->data);
}

}  // namespace brokerlab::io
