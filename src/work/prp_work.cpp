#include "work/prp_work.h"

#include <algorithm>
#include <iterator>

#include "work/import.h"
#include "work/proof_work.h"
#include "work/prp_verdict.h"

namespace nightjar {

Outcome runPrp(const Context& context, const Task& task) {
  const u32 exponent = task.exponent;
  const Options& options = context.options;
  PointStore points(context.log, {context.temporaryFolder(exponent), context.folder(exponent)}, exponent,
                    options.proofPower);

  std::optional<ProofPoints> writer;
  const Phase phase{
      .exponent = exponent,
      .store = checkpointsWithImports(context, exponent, OwlHeader::prp),
      .engine = context.engineFor(exponent, Prp::needs(exponent)),
      .job =
          [&](Engine* engine, const Snapshot* from) {
            if (!writer) {
              points.plan(from != nullptr ? from->position : 0);
              writer = points.writer(context.runner.disk());
            }
            return std::make_unique<Prp>(*engine, options.block, *writer, from);
          },
      .iterations = true,
  };
  const PhaseEnd end = context.runner.run(phase);

  PrpResult result = judgePrp(context, exponent, task.knownFactors, end.state->value("residue"), end.caution);
  result.gerbiczErrors = end.state->errors;
  if (!writer) points.plan(exponent);
  const fs::path scratch = context.temporaryFolder(exponent) / "proof-build";
  result.proof = makeProof(context, task, end, points, scratch);

  Outcome outcome{.results = {{exponent, end.state->words, std::move(result)}}, .leftovers = phase.store->files()};
  outcome.leftovers.push_back(scratch);
  if (!options.keepProofPoints) std::ranges::move(points.files(), std::back_inserter(outcome.leftovers));
  return outcome;
}

}  // namespace nightjar
