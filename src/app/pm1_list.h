// Lists of known factors with the bounds that must find them, as in test-pm1/, and their run through the job path.
#pragma once

#include <functional>

#include "math/pm1/bounds.h"
#include "work/context.h"

namespace nightjar {

struct Pm1Case {
  u32 exponent = 0;
  mpz_class factor;  // or a product of factors
  Bounds bounds;
  bool longRun = false;

  Task task() const { return {.kind = Task::Kind::pminus1, .exponent = exponent, .b1 = bounds.b1, .b2 = bounds.b2}; }
};

// Throws an Error with Status::usage that gives `name` and the line.
std::vector<Pm1Case> parsePm1List(std::string_view text, std::string_view name);

// Works in a scratch folder. `report` gets the cases in order, with what went wrong or else an empty text. Each last
// GCD runs while the next cases do.
void runPm1List(const Context& context, const std::vector<Pm1Case>& cases,
                const std::function<void(const Pm1Case&, const std::string& miss)>& report);

}  // namespace nightjar
