// Engines of one plan whose squarings share their launches.
//
// The pool has a Device and a thread of its own, and a seat for each job, with a GpuEngine and a queue of orders. The
// thread squares for all seats whose next order is a run of squarings, and carries out any other order on the seat's
// engine. It never waits for a job: one that is busy with something else is just left out of the launches.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "ibdwt/batch/squaring_batch.h"
#include "ibdwt/gpu/gpu_engine.h"

namespace nightjar {

class LaunchPool {
 public:
  struct Setting {
    std::string driver;  // as in Capabilities
    Plan plan;
    CarryShape carry;
    u32 seats = 2;
    u64 mostQueued = 1024;  // squarings and calls of one seat

    // The same for pools of one plan, so that one compiles and the others find the kernels in the cache.
    std::shared_ptr<std::mutex> building = std::make_shared<std::mutex>();
  };
  using OpenDevice = std::function<std::unique_ptr<Device>()>;
  using Call = std::function<void(GpuEngine&)>;

  // The device is opened, and the kernels are built, for the first job that sits down.
  LaunchPool(Setting setting, OpenDevice open);

  const Setting& setting() const { return setting_; }
  u32 seatsTaken() const;
  bool hasFailed() const;  // its device or its kernels

  // Does not wait for the engine to be made. There must be a free seat.
  u32 take(u32 exponent, const Needs& needs);
  void release(u32 seat) noexcept;

  // These wait while the seat's queue is full, and `finish` until it is empty. Once an order has failed, the seat's
  // later ones are dropped, and these throw its failure.
  void call(u32 seat, Call call);
  void square(u32 seat, Reg x, std::vector<Affine> squarings);
  void finish(u32 seat);

  // A call that is waited for, on an engine that has been told the health of its squarings in the batch.
  void inspect(u32 seat, const Call& inspection);

 private:
  struct Order {
    std::function<void()> action;  // or else squarings of x
    bool evenAfterFailure = false;
    Reg x{};
    std::vector<Affine> squarings;
    std::size_t done = 0;

    u64 size() const { return std::max<u64>(squarings.size(), 1); }
  };

  // A register whose product is in the batch, and awaits its carry there.
  struct Lent {
    Reg x;
    Affine then;
  };

  struct Seat {
    // Under the mutex. Only the pool's thread changes or removes an order.
    bool taken = false;
    std::deque<Order> orders;
    u64 queued = 0;
    std::exception_ptr failure;
    std::condition_variable drained;

    // The pool's thread alone.
    std::unique_ptr<GpuEngine> engine;
    std::optional<Lent> lent;
  };

  void open();
  void post(u32 seat, Order order);
  void push(Seat& seat, Order order);

  // On the pool's thread.
  void serve(const std::stop_token& stop);
  Order* nextOrder(u32 seat);
  Order* serveAlone(u32 seat);
  void lend(u32 seat, Order& order);
  void takeBack(u32 seat);
  void squareTogether(std::span<Order* const> runs);
  void fail(u32 seat);

  const Setting setting_;
  OpenDevice open_;
  std::unique_ptr<Device> device_;
  std::optional<TransformKernels> kernels_;  // of the seats' engines
  std::optional<SquaringBatch> batch_;

  mutable std::mutex mutex_;
  std::condition_variable_any ordered_;
  std::vector<Seat> seats_;
  bool failed_ = false;
  std::jthread thread_;
};

}  // namespace nightjar
