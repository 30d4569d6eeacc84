// The part of a Device that is the same on every back end: the memory bound, staged transfers, and safe release.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "device/compiler.h"
#include "device/pacer.h"

namespace nightjar {
namespace {

// Transfers go through a ring of page-locked slots, so the device moves one piece while the host copies another.
constexpr std::size_t slotBytes = 2 * mebibyte;
constexpr std::size_t slotCount = 16;

// Leaves room for the driver, the kernels and a desktop. A CPU device shares its memory with everything else.
u64 safeBound(Driver& driver) {
  const u64 free = driver.freeBytes();
  return driver.capabilities().gpu ? free - std::min(free / 2, free / 16 + 512 * mebibyte) : free / 2;
}

// Never destroyed, yet reachable, so that leak checkers stay quiet.
void abandon(std::shared_ptr<void> object) {
  static auto* const abandoned = new std::vector<std::shared_ptr<void>>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  abandoned->push_back(std::move(object));
}

// Releases an object of the driver once the queue is done with it. That of a lost device is abandoned.
template <class T>
void releaseSafely(std::unique_ptr<T>& object, Pacer& pacer, bool used) noexcept {
  try {
    if (used) pacer.finish();
  } catch (const Error&) {  // the next call on the device throws it again
  }
  if (pacer.lost()) abandon(std::exchange(object, nullptr));
  object.reset();
}

struct ManagedMemory final : Memory {
  ManagedMemory(std::unique_ptr<Memory> block, u64 size, Pacer& queue, u64& total)
      : inner(std::move(block)), bytes(size), pacer(queue), allocated(total) {
    allocated += bytes;
  }
  ~ManagedMemory() override {
    releaseSafely(inner, pacer, true);
    allocated -= bytes;
  }

  std::unique_ptr<Memory> inner;
  u64 bytes;
  Pacer& pacer;
  u64& allocated;
};

struct ManagedKernel final : Kernel {
  ManagedKernel(std::unique_ptr<Kernel> kernel, Pacer& queue) : inner(std::move(kernel)), pacer(queue) {
    facts = inner->facts;
  }
  ~ManagedKernel() override { releaseSafely(inner, pacer, launched); }

  std::unique_ptr<Kernel> inner;
  Pacer& pacer;
  bool launched = false;  // until then it may belong to a compiling thread, which must keep off the queue
};

class ManagedProgram final : public Program {
 public:
  ManagedProgram(std::unique_ptr<Program> program, Pacer& pacer) : inner_(std::move(program)), pacer_(pacer) {}
  ~ManagedProgram() override { releaseSafely(inner_, pacer_, false); }

  std::unique_ptr<Kernel> kernel(const std::string& name, u32 groupSize, u32 localBytes) override {
    auto kernel = std::make_unique<ManagedKernel>(inner_->kernel(name, groupSize, localBytes), pacer_);
    if (const u32 most = kernel->facts.maxGroupSize; most != 0 && most < groupSize)
      throw Error(Status::kernelBuild, "the driver allows the kernel {} {} threads in a group, and it needs {}", name,
                  most, groupSize);
    return kernel;
  }

 private:
  std::unique_ptr<Program> inner_;
  Pacer& pacer_;
};

// The driver's own block, of which `bytes` are about to be used.
Memory& unwrap(const Memory& memory, u64 bytes) {
  const auto& managed = static_cast<const ManagedMemory&>(memory);
  if (bytes > managed.bytes) throw std::out_of_range("a transfer is larger than its block of device memory");
  return *managed.inner;
}

class ManagedDevice final : public Device {
 public:
  ManagedDevice(std::unique_ptr<Driver> driver, const DeviceOptions& options, std::chrono::milliseconds patience)
      : driver_(std::move(driver)),
        pacer_(std::make_unique<Pacer>(*driver_, patience)),
        cacheDirectory_(options.cacheDirectory),
        fullBound_(options.maxBytes != 0 ? std::min(options.maxBytes, capabilities().memoryBytes)
                                         : safeBound(*driver_)),
        staging_(driver_->allocateStaging(slotCount * slotBytes)) {}

  ~ManagedDevice() override {
    Pacer& pacer = *pacer_;
    releaseSafely(driver_, pacer, true);
    releaseSafely(pacer_, pacer, false);
  }

  const Capabilities& capabilities() const override { return driver_->capabilities(); }

  std::unique_ptr<Program> compile(const Source& source) override {
    pacer_->throwIfLost();
    return std::make_unique<ManagedProgram>(compileCached(*driver_, source, cacheDirectory_), *pacer_);
  }

  std::unique_ptr<Memory> allocate(u64 bytes) override {
    if (bytes > availableBytes()) {
      throw Error(Status::memory,
                  "too little device memory: {} MiB more are needed, and {} of the {} MiB allowed are left",
                  ceilDiv(bytes, mebibyte), availableBytes() / mebibyte, bound_ / mebibyte);
    }
    if (bytes > capabilities().maxAllocationBytes) {
      throw Error(Status::memory, "too little device memory: {} MiB are needed in one block, and {} allows {} MiB",
                  ceilDiv(bytes, mebibyte), capabilities().name, capabilities().maxAllocationBytes / mebibyte);
    }
    pacer_->finish();  // the driver might wait for the queue, in its own way
    auto memory = std::make_unique<ManagedMemory>(driver_->allocateZeroed(std::max<u64>(ceilDiv(bytes, 16), 1) * 16),
                                                  bytes, *pacer_, allocated_);
    pacer_->waitFor(pacer_->queued());
    return memory;
  }

  u64 availableBytes() const override { return bound_ - std::min(allocated_, bound_); }
  void limitMemory(u64 bytes) override { bound_ = bytes != 0 ? std::min(bytes, fullBound_) : fullBound_; }

  void write(Memory& to, std::span<const std::byte> from) override {
    Memory& block = unwrap(to, from.size());
    for (std::size_t offset = 0; offset < from.size(); offset += slotBytes) {
      const std::size_t index = nextSlot_++ % slotCount;
      const auto piece = slot(index, from.size() - offset);
      pacer_->waitFor(slotUse_[index]);
      std::memcpy(piece.data(), &from[offset], piece.size());
      driver_->write(block, offset, piece);
      slotUse_[index] = pacer_->queued();
    }
  }

  void read(std::span<std::byte> to, const Memory& from) override {
    pacer_->throwIfLost();
    const Memory& block = unwrap(from, to.size());
    const std::size_t pieces = ceilDiv(to.size(), slotBytes);
    const auto piece = [&](std::size_t i) { return slot(i % slotCount, to.size() - i * slotBytes); };
    for (std::size_t asked = 0, taken = 0; taken < pieces; ++taken) {
      for (; asked < std::min(pieces, taken + 2); ++asked) {
        driver_->read(piece(asked), block, asked * slotBytes);
        slotUse_[asked % slotCount] = pacer_->queued();
        pacer_->closeBatch();
      }
      pacer_->waitFor(slotUse_[taken % slotCount]);
      std::memcpy(&to[taken * slotBytes], piece(taken).data(), piece(taken).size());
    }
  }

  void copy(Memory& to, const Memory& from, u64 bytes) override {
    pacer_->throwIfLost();
    if (bytes == 0 || &to == &from) return;
    driver_->copy(unwrap(to, bytes), unwrap(from, bytes), bytes);
    pacer_->queued();
  }

  void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    pacer_->throwIfLost();
    if (groups == 0) return;
    arguments_.assign(arguments.begin(), arguments.end());
    for (Argument& argument : arguments_) {
      if (argument.memory != nullptr) argument.memory = &unwrap(*argument.memory, 0);
    }
    auto& managed = static_cast<ManagedKernel&>(kernel);
    managed.launched = true;
    pacer_->launched(driver_->launch(*managed.inner, groups, arguments_));
  }

  void finish() override { pacer_->finish(); }

 private:
  std::span<std::byte> slot(std::size_t index, std::size_t bytesLeft) const {
    return staging_.subspan(index * slotBytes, std::min(slotBytes, bytesLeft));
  }

  std::unique_ptr<Driver> driver_;
  std::unique_ptr<Pacer> pacer_;
  std::filesystem::path cacheDirectory_;
  u64 fullBound_;
  u64 bound_ = fullBound_;
  u64 allocated_ = 0;
  std::span<std::byte> staging_;
  std::array<u64, slotCount> slotUse_{};  // the last operation on each slot
  std::size_t nextSlot_ = 0;
  std::vector<Argument> arguments_;
};

}  // namespace

std::unique_ptr<Device> manage(std::unique_ptr<Driver> driver, const DeviceOptions& options,
                               std::chrono::milliseconds patience) {
  return std::make_unique<ManagedDevice>(std::move(driver), options, patience);
}

}  // namespace nightjar
