// What the CUDA back end owns, each with the call that releases it.
#pragma once

#include "device/cuda_api.h"
#include "device/driver.h"

namespace nightjar {

inline const CudaApi& cu() { return *CudaApi::get(); }

inline void checkCuda(int result, std::string_view doing, Status status = Status::hardware) {
  if (result == 0) return;
  const char* name = nullptr;
  cu().getErrorName(result, &name);
  const bool memory = result == CudaApi::outOfMemory;
  throw Error(memory ? Status::memory : status, "{}: {} gave {}",
              memory ? "too little device memory" : "the driver failed", doing,
              name != nullptr ? name : std::to_string(result));
}

// Every object keeps the context alive, and makes it current on whichever thread calls.
class CudaContext {
 public:
  CudaContext(const CudaApi& api, int device) : api_(api), device_(device) {
    checkCuda(api.primaryCtxRetain(&handle_, device), "opening the device", Status::noDevice);
  }
  CudaContext(const CudaContext&) = delete;
  CudaContext& operator=(const CudaContext&) = delete;
  ~CudaContext() { api_.primaryCtxRelease(device_); }

  const CudaApi& api() const {
    api_.ctxSetCurrent(handle_);
    return api_;
  }

 private:
  const CudaApi& api_;
  int device_;
  CudaApi::Handle handle_ = nullptr;
};

using SharedContext = std::shared_ptr<const CudaContext>;

// A handle or address, with the call that releases it.
template <class T, int (*CudaApi::*Release)(T)>
struct Owned {
  explicit Owned(SharedContext owner) : context(std::move(owner)) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (value != T{}) (context->api().*Release)(value);
  }

  SharedContext context;
  T value{};
};

using CudaModule = Owned<CudaApi::Handle, &CudaApi::moduleUnload>;

struct CudaMemory final : Memory, Owned<CudaApi::Address, &CudaApi::memFree> {
  using Owned::Owned;
};

inline const CudaApi::Address& addressOf(const Memory& memory) { return static_cast<const CudaMemory&>(memory).value; }

}  // namespace nightjar
