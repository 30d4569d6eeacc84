// Goes on with tests that gpuowl or PRPLL began. Their files are only read.
#pragma once

#include "work/context.h"

namespace nightjar {

// The checkpoints of a PRP or LL test. Loading prefers another program's file if that is further on than any of ours
// and passes its check: for PRP a rebuilt residue with the recorded res64, for LL the Jacobi symbol.
std::shared_ptr<CheckpointStore> checkpointsWithImports(const Context& context, u32 exponent, OwlHeader header);

}  // namespace nightjar
