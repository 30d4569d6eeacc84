// -hunt: trial factoring, P-1 and a PRP test of one exponent, until a factor turns up.
//
// It is a chain of ordinary tasks, each the rest of the one before, so the work queue keeps its place across restarts:
// trial factoring with no end, the same to the depth that pays, and a PRP test that asks for P-1 first.
#pragma once

#include "work/context.h"

namespace nightjar {

Task firstTaskOfHunt(const Task& test);
bool depthIsOpen(const Task& task);  // the first link of the chain, which only chooses the depth
Outcome runTfOfHunt(const Context& context, const Task& task);

// The depth up to which trial factoring saves more time than it takes, given its speed in GHz-days a day.
u32 tfDepthThatPays(u32 exponent, double tfSpeed, double secondsPerSquaring);

}  // namespace nightjar
