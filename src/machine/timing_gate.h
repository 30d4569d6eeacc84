// Lets one worker have its card to itself for a timing. The others pause at the end of their present slice.
#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>

namespace nightjar {

class TimingGate {
 public:
  // A worker's place at the gate, for one thread at a time.
  class Pass {
   public:
    explicit Pass(TimingGate& gate) : gate_(gate) {}

    // A worker uses the card between these two.
    void enter() {
      std::unique_lock lock(gate_.mutex_);
      gate_.changed_.wait(lock, [&] { return gate_.timers_ == 0; });
      ++gate_.inside_;
      inside_ = true;
    }
    void leave() {
      const std::scoped_lock lock(gate_.mutex_);
      if (std::exchange(inside_, false)) --gate_.inside_;
      gate_.changed_.notify_all();
    }

    // Whether this worker should leave and enter again.
    bool mustPause() const {
      const std::scoped_lock lock(gate_.mutex_);
      return inside_ && gate_.timers_ != 0;
    }

    template <class Timing>
    void alone(const Timing& timing) {
      if (timing_) return timing();
      const Turn turn(*this);
      timing();
    }

   private:
    class Turn {
     public:
      explicit Turn(Pass& pass) : pass_(pass), gate_(pass.gate_), wasInside_(pass.inside_) {
        pass_.leave();
        std::unique_lock lock(gate_.mutex_);
        ++gate_.timers_;
        gate_.changed_.wait(lock, [&] { return gate_.inside_ == 0 && !gate_.taken_; });
        gate_.taken_ = pass_.timing_ = true;
      }
      Turn(const Turn&) = delete;
      Turn& operator=(const Turn&) = delete;
      ~Turn() {
        {
          const std::scoped_lock lock(gate_.mutex_);
          gate_.taken_ = pass_.timing_ = false;
          --gate_.timers_;
          gate_.changed_.notify_all();
        }
        if (wasInside_) pass_.enter();
      }

     private:
      Pass& pass_;
      TimingGate& gate_;
      bool wasInside_;
    };

    TimingGate& gate_;
    bool inside_ = false;
    bool timing_ = false;
  };

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int inside_ = 0;
  int timers_ = 0;  // who time, or wait to
  bool taken_ = false;
};

}  // namespace nightjar
