// The threads of long computations on the CPU that cannot be interrupted, such as a GCD or a Jacobi symbol.
//
// Their futures, unlike std::async's, can be dropped without waiting, so a job stops within seconds even in the middle
// of one. Only the destructor waits: `app` has one Background, and ends the process without it while it is busy().
#pragma once

#include <chrono>
#include <future>
#include <list>
#include <mutex>
#include <type_traits>
#include <utility>

namespace nightjar {

template <class Future>
bool isReady(const Future& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// Safe to use from several threads.
class Background {
 public:
  // `compute` may outlive its caller, so it must own all that it uses, and neither log nor write files.
  template <class Compute>
  std::future<std::invoke_result_t<Compute>> run(Compute compute) {
    std::packaged_task<std::invoke_result_t<Compute>()> task(std::move(compute));
    auto future = task.get_future();
    const std::scoped_lock lock(mutex_);
    forgetFinished();
    running_.push_back(
        std::async(std::launch::async, [task = std::move(task)]() mutable { std::exchange(task, {})(); }));
    return future;
  }

  bool busy() {
    const std::scoped_lock lock(mutex_);
    forgetFinished();
    return !running_.empty();
  }

 private:
  void forgetFinished() { running_.remove_if(isReady<std::future<void>>); }

  std::mutex mutex_;
  std::list<std::future<void>> running_;  // each joins its thread when it is destroyed
};

}  // namespace nightjar
