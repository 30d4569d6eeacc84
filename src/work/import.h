// Goes on with tests that gpuowl or PRPLL began. Their files are only read.
#pragma once

#include "work/context.h"

namespace nightjar {

// For Phase::imported: the furthest of another program's PRP or LL checkpoints that lies beyond our last verified one
// and passes its check, which is for PRP a rebuilt residue with the recorded res64, and for LL the Jacobi symbol.
SharedSnapshot importCheckpoint(const Context& context, u32 exponent, OwlHeader kind, CheckpointStore& own);

// Says so if Prime95 or gpuowl has left P-1 work on this exponent, which cannot be imported.
void noteForeignPm1(const Context& context, u32 exponent);

}  // namespace nightjar
