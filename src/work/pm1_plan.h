// What is settled and told before P-1 starts: the bounds, the chance of a factor and the plan for stage 2.
#pragma once

#include "algo/pm1/stage2_plan.h"
#include "math/pm1/bounds.h"
#include "store/pm1_files.h"
#include "work/context.h"

namespace nightjar {

Stage2Wishes stage2Wishes(const Options& options);
Stage2Planner stage2Planner(const Context& context, u32 exponent, const Caution& caution);

// From the work line, else the options, else by the time saved. A B1 that is free to choose follows earlier work.
Bounds settleBounds(const Context& context, const Task& task, const Pm1Files& files, Stage2Planner& planner);

// Throws an Error with Status::memory, which names the -maxAlloc that would do.
Stage2Plan requirePlan(const Context& context, u32 exponent, Stage2Planner& planner, const Coverage& coverage, u64 b2);

void logPlan(Log& log, u32 exponent, const Stage2Plan& plan, const Coverage& coverage, u64 b2,
             double secondsPerSquaring);

}  // namespace nightjar
