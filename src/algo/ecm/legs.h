// The plans of pairs for stage 2, a leg at a time. They are made on other threads, ahead of their use, and every batch
// shares that of the first leg, which for B2 up to 268 million is the only one.
#pragma once

#include <future>

#include "math/pm1/bounds.h"
#include "math/pm1/coverage.h"
#include "math/pm1/pairing.h"

namespace nightjar {

struct Leg {
  Coverage coverage;  // with the leg opened, and its numbers relocated
  PairedPlan plan;
};

class Legs {
 public:
  Legs(Bounds bounds, const PairedShape& shape);
  ~Legs() { abandoned_.request(); }

  // Starts planning what follows this coverage, unless that was the last thing asked for.
  std::shared_future<Leg> after(const Coverage& coverage);

 private:
  std::shared_future<Leg> plan(Coverage coverage);

  Bounds bounds_;
  PairedShape shape_;
  u64 start_;
  Stop abandoned_;
  std::shared_future<Leg> first_, later_;
  u64 laterStart_ = 0;
};

}  // namespace nightjar
