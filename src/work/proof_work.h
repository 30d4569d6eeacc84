// Making the proof of a finished PRP test, and verifying a proof file.
#pragma once

#include "gimps/proof_file.h"
#include "store/point_store.h"
#include "work/context.h"

namespace nightjar {

// Builds the best proof that the points allow, and verifies it. Gives x_p and the middles, or nothing if too many
// points are proven to be lost. Its checkpoints go into `scratch`, a folder of its own.
std::vector<mpz_class> makeProof(const Context& context, u32 exponent, const PhaseEnd& test, const PointStore& points,
                                 const fs::path& scratch);

// Puts the file into the proof folder, under a name that no other proof has.
ProofInfo publishProof(const Context& context, const Proof& proof);

// Logs what the file proves. Throws an Error with Status::failed if it proves nothing.
void verifyProofFile(const Context& context, const fs::path& file);

}  // namespace nightjar
