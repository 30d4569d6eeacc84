#include "run/measure.h"

#include <algorithm>

#include "base/stopwatch.h"

namespace nightjar {

// Slices grow fourfold, so the waits between them weigh little.
double measureSecondsPerStep(Job& job, double seconds, const std::function<void()>& wait) {
  wait();
  const u64 first = job.progress().done;
  const Stopwatch watch;
  for (u64 steps = 1; job.progress().done < job.progress().total; steps *= 4) {
    const double elapsed = watch.seconds();
    if (elapsed > 0.9 * seconds) break;
    if (const u64 done = job.progress().done - first; done > 0) {
      steps = std::min(steps, 1 + static_cast<u64>((seconds / elapsed - 1) * static_cast<double>(done)));
    }
    job.advance(steps);
    wait();
  }
  return watch.seconds() / static_cast<double>(std::max<u64>(job.progress().done - first, 1));
}

}  // namespace nightjar
