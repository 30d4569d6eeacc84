#include "work/proof_work.h"

#include "algo/proof_verifier.h"
#include "base/hash.h"
#include "base/stopwatch.h"
#include "gimps/proof_file.h"
#include "math/mersenne.h"
#include "run/confirm.h"
#include "work/prp_verdict.h"

namespace nightjar {
namespace {

// 0 if the proof holds.
mpz_class proofDiscrepancy(const Context& context, const Proof& proof, std::shared_ptr<CheckpointStore> store,
                           const Caution& caution) {
  const Phase phase{
      .exponent = proof.exponent,
      .describe = describeAs("verifying the proof"),
      .store = std::move(store),
      .engine = context.engineFor(proof.exponent, ProofVerifier::needs(proof.exponent, proof.power())),
      .job = [&](Engine* engine,
                 const Snapshot* from) { return std::make_unique<ProofVerifier>(*engine, proof.residues, from); },
      .caution = caution,
      .firstCheck = 0,
  };
  return ProofVerifier::discrepancy(*context.runner.run(phase).state);
}

class ProofMaker {
 public:
  ProofMaker(const Context& context, const Task& task, const PhaseEnd& test, const PointStore& points, fs::path scratch)
      : context_(context),
        points_(points),
        scratch_(std::move(scratch)),
        caution_(test.caution),
        proof_{task.exponent, task.knownFactors, {test.state->value("residue")}} {}

  ProofInfo make() {
    const Stopwatch watch;
    const auto buildAndVerify = [&] {
      build();
      mpz_class found = discrepancy();
      if (found != 0) removePath(scratch_);
      return found;
    };
    // A point that is whole but wrong spoils its own level and the higher ones.
    for (bool holds = passesOrFailsTwice(context_.log, proof_.exponent, "the new proof", buildAndVerify); !holds;
         holds = discrepancy() == 0) {
      context_.log("{} the proof of power {} does not hold, so one of its points is wrong", proof_.exponent,
                   proof_.power());
      proof_.residues.pop_back();
    }

    const std::string bytes = encodeProof(proof_);
    const fs::path file = context_.proofFolder / proofFileName(proof_);
    ProofInfo info{proof_.power(), toHex(Hash::md5().add(bytes).digest())};
    createFolder(context_.proofFolder);
    replaceFile(file, bytes);
    context_.log("{} proof of power {} built and verified in {:.2f} s: {}", proof_.exponent, info.power,
                 watch.seconds(), file.string());
    return info;
  }

 private:
  void build() {
    const u32 power = points_.power();
    auto memory = ProofBuilder::Memory::roomy;
    const auto makeEngine = [&](const Caution& caution) {
      try {
        return context_.engines.create(proof_.exponent, ProofBuilder::needs(memory, power), caution);
      } catch (const Error& error) {
        if (error.status() != Status::memory) throw;
        memory = ProofBuilder::Memory::lean;
        return context_.engines.create(proof_.exponent, ProofBuilder::needs(memory, power), caution);
      }
    };
    proof_.residues.resize(1);
    createFolder(scratch_);
    const Phase phase{
        .exponent = proof_.exponent,
        .describe = describeAs("building the proof"),
        .store = checkpoints(fmt::format("build{}", power)),
        .engine = makeEngine,
        .job =
            [&](Engine* engine, const Snapshot* from) {
              return std::make_unique<ProofBuilder>(*engine, memory, power, proof_.residues[0], points_.reader(), from);
            },
        .caution = caution_,
        .firstCheck = 0,
    };
    const PhaseEnd end = context_.runner.run(phase);
    caution_ = end.caution;
    std::ranges::move(ProofBuilder::middles(*end.state), std::back_inserter(proof_.residues));
    if (proof_.power() < power) context_.log("{} proof power lowered to {}", proof_.exponent, proof_.power());
  }

  mpz_class discrepancy() const {
    if (proof_.power() < points_.lowestUsefulPower()) throw Error(Status::disk, "too few of its points are sound");
    // The last middle depends on all before it, so it tells one proof's checkpoints from another's.
    const auto store = checkpoints(fmt::format("verify{:016x}", res64(proof_.residues.back())));
    return proofDiscrepancy(context_, proof_, store, caution_);
  }

  std::shared_ptr<CheckpointStore> checkpoints(std::string extension) const {
    return openCheckpoints(context_.log, {scratch_, proof_.exponent, std::move(extension)}, 1);
  }

  const Context& context_;
  const PointStore& points_;
  fs::path scratch_;
  Caution caution_;
  Proof proof_;
};

Proof readProof(const fs::path& file) {
  constexpr u64 largestProof = (u64{Proof::maxPower} + 2) << 29U;
  const std::string bytes = readFile(file, largestProof);
  try {
    return decodeProof(bytes);
  } catch (const Error& error) {
    throw Error(Status::failed, "{} is not a valid proof: {}", file.string(), error.what());
  }
}

}  // namespace

std::optional<ProofInfo> makeProof(const Context& context, const Task& task, const PhaseEnd& test,
                                   const PointStore& points, const fs::path& scratch) {
  if (points.power() == 0) return std::nullopt;
  try {
    return ProofMaker(context, task, test, points, scratch).make();
  } catch (const std::exception& error) {
    // A test without its proof must be run again in full, so the points stay if the next start may do better.
    context.runner.throwIfStopped();
    const auto* const ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && (ours->status() == Status::hardware || ours->status() == Status::memory)) {
      context.log("{} is tested and saved; start again for its proof and result, or with -proof 0 for the result alone",
                  task.exponent);
      throw;
    }
    context.log("{} has no proof: {}", task.exponent, error.what());
    return std::nullopt;
  }
}

void verifyProofFile(const Context& context, const fs::path& file) {
  const Stopwatch watch;
  const Proof proof = readProof(file);
  const auto discrepancy = [&] { return proofDiscrepancy(context, proof, nullptr, {}); };
  if (!passesOrFailsTwice(context.log, proof.exponent, "the verification", discrepancy)) {
    throw Error(Status::failed, "{} is not a valid proof: its residues do not fit together", file.string());
  }
  const PrpResult result = judgePrp(context, proof.exponent, proof.knownFactors, proof.residues[0], {});
  context.log("{} is a valid proof that {}M{} is {}, res64 {:016x}; verified in {:.2f} s", file.string(),
              proof.knownFactors.empty() ? "" : "the cofactor of ", proof.exponent,
              result.probablePrime ? "a probable prime" : "composite", res64(result.residue), watch.seconds());
}

}  // namespace nightjar
