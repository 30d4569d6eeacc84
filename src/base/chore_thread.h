// A thread that does chores in the order given, so that the GPU's thread need not wait for the disk.
//
// A chore may rely on those before it. So once one has thrown, no other runs until drain() has passed that on.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace nightjar {

class ChoreThread {
 public:
  ChoreThread();
  ~ChoreThread();  // finishes what was posted

  // Waits while a few chores are already queued, which bounds the memory that they hold. Throws what an
  // earlier chore has thrown.
  void post(std::function<void()> chore);

  // Waits for every chore, then throws what one has thrown since the last call.
  void drain();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> chores_;  // the first is the one running
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace nightjar
