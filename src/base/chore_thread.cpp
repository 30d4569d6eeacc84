#include "base/chore_thread.h"

#include <utility>

namespace nightjar {

ChoreThread::ChoreThread() : thread_([this] { serve(); }) {}

ChoreThread::~ChoreThread() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void ChoreThread::post(std::function<void()> chore) {
  constexpr std::size_t mostQueued = 4;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return chores_.size() < mostQueued; });
  if (failure_) std::rethrow_exception(failure_);
  chores_.push_back(std::move(chore));
  changed_.notify_all();
}

void ChoreThread::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return chores_.empty(); });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ChoreThread::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return closing_ || !chores_.empty(); });
    if (chores_.empty()) return;
    std::function<void()> chore = std::move(chores_.front());
    lock.unlock();
    std::exception_ptr failure;
    try {
      chore();
    } catch (...) {
      failure = std::current_exception();
    }
    chore = nullptr;
    lock.lock();
    failure_ = std::move(failure);
    chores_.erase(chores_.begin(), failure_ ? chores_.end() : chores_.begin() + 1);
    changed_.notify_all();
  }
}

}  // namespace nightjar
