#include "machine/sharing.h"

#include <algorithm>

#include "algo/prp.h"
#include "base/error.h"
#include "base/stopwatch.h"
#include "run/measure.h"
#include "run/runner.h"

namespace nightjar {
namespace {

constexpr double secondsOfTiming = 0.25;
constexpr u32 fewestThatShareLaunches = 4;

// A test starts afresh each time, so that a small one does not run out of iterations.
double timeTogether(const std::vector<std::unique_ptr<Engine>>& engines) {
  std::vector<std::unique_ptr<Prp>> tests;
  for (const auto& engine : engines) {
    tests.push_back(std::make_unique<Prp>(*engine, 0, ProofPoints{}, nullptr));
    tests.back()->advance(40);  // by then the residue fills every word
    engine->health();           // waits for the device
  }
  const Stopwatch watch;
  std::vector<std::future<u64>> steps;
  steps.reserve(tests.size());
  for (std::size_t i = 0; i < tests.size(); ++i) {
    steps.push_back(std::async(std::launch::async, [&test = *tests[i], &engine = *engines[i]] {
      const u64 before = test.progress().done;
      measureSecondsPerStep(test, secondsOfTiming, [&] { engine.health(); });
      return test.progress().done - before;
    }));
  }
  u64 total = 0;
  for (std::future<u64>& each : steps) total += each.get();
  return watch.seconds() / static_cast<double>(std::max<u64>(total, 1));
}

}  // namespace

Sharing chooseSharing(const TimeTests& time) {
  const double alone = time(1);
  Sharing best{1, alone, alone};
  u32 idleSteps = 0;
  for (const u32 tests : {2U, 3U, 4U, 6U, mostAutomaticWorkers}) {
    try {
      const double seconds = time(tests);
      idleSteps = seconds > 0.97 * best.seconds ? idleSteps + 1 : 0;
      if (idleSteps == 0) best = {tests, alone, seconds};
      if (idleSteps == 2 || seconds > 1.1 * best.seconds) break;
    } catch (const Error& error) {
      if (error.status() != Status::memory) throw;
      break;
    }
  }
  return 1.1 * best.seconds <= alone ? best : Sharing{1, alone, alone};
}

Sharing measureSharing(const std::function<Session&(u32 n)>& session, u32 exponent, u64 operations, const Stop& stop) {
  Needs needs = Prp::needs(exponent);
  needs.operations = operations;
  const Estimate size = session(0).engines->estimate(exponent, needs, {});
  std::vector<std::unique_ptr<Engine>> engines;
  return chooseSharing([&](u32 tests) {
    // Each keeps as much again in hand, for building its proof.
    if (tests > 1 && 2 * size.bytes * tests > size.availableBytes) throw Error(Status::memory, "no room");
    if (tests >= fewestThatShareLaunches) engines.clear();  // their number decides which of them go together
    for (auto n = static_cast<u32>(engines.size()); n < tests; ++n) {
      if (stop.requested()) throw Stopped{};
      session(n).share(tests);
      engines.push_back(session(n).engines->create(exponent, needs, {}));
    }
    return timeTogether(engines);
  });
}

}  // namespace nightjar
