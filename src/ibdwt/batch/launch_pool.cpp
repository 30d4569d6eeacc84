#include "ibdwt/batch/launch_pool.h"

#include <future>

namespace nightjar {
namespace {

// In one round of the pool's thread, so that neither kind of order holds up the other.
constexpr u32 mostOrdersAlone = 16;  // of each seat
constexpr std::size_t mostSquaringsTogether = 256;

}  // namespace

LaunchPool::LaunchPool(Setting setting, OpenDevice open)
    : setting_(std::move(setting)),
      open_(std::move(open)),
      seats_(setting_.seats),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

u32 LaunchPool::seatsTaken() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<u32>(std::ranges::count(seats_, true, &Seat::taken));
}

bool LaunchPool::hasFailed() const {
  const std::scoped_lock lock(mutex_);
  return failed_;
}

u32 LaunchPool::take(u32 exponent, const Needs& needs) {
  const std::scoped_lock lock(mutex_);
  const auto seat = static_cast<u32>(std::ranges::find(seats_, false, &Seat::taken) - seats_.begin());
  seats_.at(seat).taken = true;
  push(seats_[seat], {[this, seat, exponent, needs] {
         if (!batch_) open();
         batch_.value().assign(seat, exponent);
         seats_[seat].engine = std::make_unique<GpuEngine>(*device_, kernels_.value(), exponent, needs, true);
       }});
  return seat;
}

void LaunchPool::release(u32 seat) noexcept {
  Seat& own = seats_[seat];
  std::unique_lock lock(mutex_);
  push(own, {.action = [&own] { own.engine.reset(); }, .evenAfterFailure = true});
  own.drained.wait(lock, [&] { return own.queued == 0; });
  own.failure = nullptr;
  own.taken = false;
}

void LaunchPool::call(u32 seat, Call call) {
  post(seat, {[this, seat, call = std::move(call)] { call(*seats_[seat].engine); }});
}

void LaunchPool::square(u32 seat, Reg x, std::vector<Affine> squarings) {
  if (!squarings.empty()) post(seat, {.x = x, .squarings = std::move(squarings)});
}

void LaunchPool::finish(u32 seat) {
  Seat& own = seats_[seat];
  std::unique_lock lock(mutex_);
  own.drained.wait(lock, [&] { return own.queued == 0; });
  if (own.failure) std::rethrow_exception(own.failure);
}

// A refusal to give a value ends neither the seat nor the pool.
void LaunchPool::inspect(u32 seat, const Call& inspection) {
  std::optional<Health> refused;
  call(seat, [&](GpuEngine& engine) {
    engine.note(batch_.value().health(seat));
    try {
      inspection(engine);
    } catch (const UnsoundEngine& unsound) {
      refused = unsound.health;
    }
  });
  finish(seat);
  if (refused) throw UnsoundEngine(*refused);
}

void LaunchPool::open() {
  if (!device_) device_ = open_();
  const std::scoped_lock lock(*setting_.building);
  auto shared = std::async(std::launch::async, [&] {
    return TransformKernels(*device_, setting_.plan, setting_.carry, false, Serving::tests);
  });
  kernels_.emplace(*device_, setting_.plan, setting_.carry);
  batch_.emplace(*device_, shared.get(), setting_.seats);
}

// A full queue is left to run down to half, so that the job's thread seldom wakes.
void LaunchPool::post(u32 seat, Order order) {
  Seat& own = seats_[seat];
  std::unique_lock lock(mutex_);
  if (own.queued >= setting_.mostQueued) own.drained.wait(lock, [&] { return own.queued <= setting_.mostQueued / 2; });
  if (own.failure) std::rethrow_exception(own.failure);
  push(own, std::move(order));
}

void LaunchPool::push(Seat& seat, Order order) {
  seat.queued += seat.orders.emplace_back(std::move(order)).size();
  ordered_.notify_one();
}

void LaunchPool::serve(const std::stop_token& stop) {
  std::vector<Order*> runs(seats_.size());
  const auto awaitOrders = [&] {
    std::unique_lock lock(mutex_);
    return ordered_.wait(lock, stop, [&] { return std::ranges::any_of(seats_, &Seat::queued); });
  };
  while (awaitOrders()) {
    for (u32 seat = 0; seat < runs.size(); ++seat) runs[seat] = serveAlone(seat);
    squareTogether(runs);
  }
}

LaunchPool::Order* LaunchPool::nextOrder(u32 seat) {
  Seat& own = seats_[seat];
  const std::scoped_lock lock(mutex_);
  for (; !own.orders.empty(); own.orders.pop_front()) {
    Order& order = own.orders.front();
    if (order.done < order.size() && (!own.failure || order.evenAfterFailure)) return &order;
    own.queued -= order.size();
    if (own.queued <= setting_.mostQueued / 2) own.drained.notify_one();
  }
  return nullptr;
}

// Returns the seat's next order if that is a run of squarings which the batch can go on with.
LaunchPool::Order* LaunchPool::serveAlone(u32 seat) {
  for (u32 served = 0;; ++served) {
    Order* const order = nextOrder(seat);
    const std::optional<Lent>& lent = seats_[seat].lent;
    if (order == nullptr || (!order->action && lent && lent->x == order->x)) return order;
    if (served == mostOrdersAlone) return nullptr;
    try {
      takeBack(seat);
      order->action ? order->action() : lend(seat, *order);
    } catch (...) {
      fail(seat);
    }
    ++order->done;
  }
}

// The first squaring of a run is the engine's own, which leaves a product whatever state the register was in.
void LaunchPool::lend(u32 seat, Order& order) {
  Seat& own = seats_[seat];
  const Affine& then = order.squarings[order.done];
  own.engine->square(order.x, 1, then);
  batch_.value().enter(seat, own.engine->product());
  own.lent = {order.x, then};
}

void LaunchPool::takeBack(u32 seat) {
  Seat& own = seats_[seat];
  if (const std::optional<Lent> lent = std::exchange(own.lent, std::nullopt)) {
    batch_.value().leave(seat, own.engine->product());
    own.engine->productReplaced(lent->then);
  }
}

void LaunchPool::squareTogether(std::span<Order* const> runs) {
  std::vector<SquaringBatch::Step> steps;
  std::size_t count = mostSquaringsTogether;
  for (u32 seat = 0; seat < runs.size(); ++seat) {
    if (runs[seat] == nullptr) continue;
    steps.push_back({seat});
    count = std::min(count, runs[seat]->squarings.size() - runs[seat]->done);
  }
  try {
    for (; count > 0 && !steps.empty(); --count) {
      for (auto& [seat, carry] : steps)
        carry = std::exchange(seats_[seat].lent.value().then, runs[seat]->squarings[runs[seat]->done++]);
      batch_.value().square(steps);
    }
  } catch (...) {
    for (const SquaringBatch::Step& step : steps) fail(step.slot);
  }
}

// Within a handler.
void LaunchPool::fail(u32 seat) {
  const std::scoped_lock lock(mutex_);
  seats_[seat].lent.reset();
  seats_[seat].failure = std::current_exception();
  try {
    throw;
  } catch (const Error& error) {
    failed_ = failed_ || error.status() != Status::memory;
  } catch (...) {  // the job's own mistake, or a lack of the host's memory
  }
}

}  // namespace nightjar
