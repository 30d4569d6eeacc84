// Making the proof of a finished PRP test, and verifying a proof file.
#pragma once

#include "store/point_store.h"
#include "work/context.h"

namespace nightjar {

// Builds the best proof that the points allow, verifies it and puts it into the proof folder. Trouble costs the proof
// or some of its power and is logged; only Stopped is thrown. Its checkpoints go into `scratch`, a folder of its own.
std::optional<ProofInfo> makeProof(const Context& context, const Task& task, const PhaseEnd& test,
                                   const PointStore& points, const fs::path& scratch);

// Logs what the file proves. Throws an Error with Status::failed if it proves nothing.
void verifyProofFile(const Context& context, const fs::path& file);

}  // namespace nightjar
