// How much work a line is, in measures that let one line's time be told from another's.
#pragma once

#include "gimps/task.h"

namespace nightjar {

// GIMPS's credit for a line of trial factoring.
double gigahertzDaysOf(const Task& task);

// The squarings of any other line's test or certification, and about as many as its P-1 takes the time of.
double testSquaringsOf(const Task& task);
double pm1SquaringsOf(const Task& task);

// A squaring's time is roughly proportional to this: p log p, as for any fast transform.
double squaringCost(u32 exponent);

// Of a whole line: GHz-days for trial factoring, and otherwise squarings or ECM's products, times their cost.
double effortOf(const Task& task);

}  // namespace nightjar
