#include "work/prp_work.h"

#include <new>

#include "work/import.h"
#include "work/proof_work.h"
#include "work/prp_verdict.h"

namespace nightjar {
namespace {

PhaseEnd runSquarings(const Context& context, u32 exponent, const std::shared_ptr<CheckpointStore>& store,
                      PointStore& points) {
  ProofPoints writer;
  const Phase phase{
      .exponent = exponent,
      .store = store,
      .imported = importCheckpoint(context, exponent, OwlHeader::prp, *store),
      .engine = context.engineFor(exponent, Prp::needs(exponent)),
      .job = [&](Engine* engine,
                 const Snapshot* from) { return std::make_unique<Prp>(*engine, context.options.block, writer, from); },
      .iterations = true,
  };

  // Before any engine is made, so that a job that still has to wait for the disk costs next to nothing.
  const SharedSnapshot newest = store->newest();
  if (!newest || !newest->finished) store->requireWritable();
  try {
    const u64 reached = std::max(newest ? newest->position : 0, phase.imported ? phase.imported->position : 0);
    points.plan(reached);
    writer = points.writer(context.runner.disk());
    PhaseEnd end = context.runner.run(phase);
    if (reached != exponent) points.plan(exponent);
    return end;
  } catch (const Error& error) {
    if (error.status() != Status::disk || points.power() == 0) throw;
    throw Postponed(Status::disk, "{}; -tmpDir moves new proof points, and -proof 0 needs none", error.what());
  }
}

// The proof's residues do not depend on the known factors, so the line is asked for those as late as can be.
PrpResult conclude(const Context& context, const Task& task, const PhaseEnd& test, const PointStore& points,
                   const fs::path& scratch) {
  const DiskRetry retry = context.runner.diskRetry();
  Proof proof{.exponent = task.exponent};
  proof.residues = retry(task.exponent, [&] { return makeProof(context, task.exponent, test, points, scratch); });
  proof.knownFactors = context.knownFactorsNow(task);
  PrpResult result = judgePrp(context, task.exponent, proof.knownFactors, test.state->value("residue"), test.caution);
  result.gerbiczErrors = test.state->errors;
  if (!proof.residues.empty()) result.proof = retry(task.exponent, [&] { return publishProof(context, proof); });
  return result;
}

Postponed proofMustWait(Status status, std::string_view why) {
  return {status, "its test is finished, and its result waits for its proof: {}; -proof 0 gives the result alone", why};
}

}  // namespace

Outcome runPrp(const Context& context, const Task& task) {
  const u32 exponent = task.exponent;
  PointStore points(context.runner.diskRetry(), {exponent, context.options.proofPower, context.folder(exponent),
                                                 context.temporaryFolder(exponent)});
  const auto store = context.checkpoints(exponent, "prp", OwlHeader::prp);
  const PhaseEnd test = runSquarings(context, exponent, store, points);

  // A test without its proof must be run again in full, so no trouble that may pass lets the result go without it.
  try {
    const fs::path scratch = context.temporaryFolder(exponent) / "proof-build";
    Outcome outcome{.leftovers = joined(store->files(), context.pm1Files(exponent).keptFiles())};
    outcome.leftovers.push_back(scratch);
    outcome.results.push_back({exponent, test.state->words, conclude(context, task, test, points, scratch)});
    if (!context.options.keepProofPoints) outcome.leftovers = joined(outcome.leftovers, points.files());
    return outcome;
  } catch (const Error& error) {
    const Status status = error.status();
    if (status == Status::disk || status == Status::memory || status == Status::kernelBuild)
      throw proofMustWait(status, error.what());
    context.log("{} is tested and saved; start again for its proof and result, or with -proof 0 for the result alone",
                exponent);
    throw;
  } catch (const std::bad_alloc&) {
    throw proofMustWait(Status::memory, "the computer is out of memory");
  }
}

}  // namespace nightjar
