#include "work/proof_work.h"

#include "algo/proof_verifier.h"
#include "base/hash.h"
#include "base/stopwatch.h"
#include "base/system/system.h"
#include "engine/fit_memory.h"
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
  ProofMaker(const Context& context, u32 exponent, const PhaseEnd& test, const PointStore& points, fs::path scratch)
      : context_(context),
        points_(points),
        scratch_(std::move(scratch)),
        caution_(test.caution),
        proof_{exponent, {}, {test.state->value("residue")}} {}

  std::vector<mpz_class> make() {
    const Stopwatch watch;
    createFolder(scratch_);
    for (const u64 point : points_.missing(points_.power(), proof_.exponent)) recompute(point);
    const auto buildAndVerify = [&] {
      build();
      mpz_class found = worthVerifying() ? discrepancy() : 0;
      if (found != 0) removePath(scratch_);
      return found;
    };
    // A point that is whole but wrong spoils its own level and the higher ones.
    for (bool holds = passesOrFailsTwice(context_.log, proof_.exponent, "the new proof", buildAndVerify); !holds;
         holds = !worthVerifying() || discrepancy() == 0) {
      context_.log("{} the proof of power {} does not hold, so one of its points is wrong", proof_.exponent,
                   proof_.power());
      proof_.residues.pop_back();
    }
    if (!worthVerifying()) {
      context_.log("{} has no proof: too few of its points are sound", proof_.exponent);
      return {};
    }
    context_.log("{} proof of power {} built and verified in {:.2f} s", proof_.exponent, proof_.power(),
                 watch.seconds());
    return std::move(proof_.residues);
  }

 private:
  struct DamagedPoint {
    u64 iteration;
  };

  bool worthVerifying() const { return proof_.power() >= points_.lowestUsefulPower(); }

  // By checked squarings from the nearest sound point before it.
  void recompute(u64 iteration) {
    std::vector<u64> earlier = proofPoints(proof_.exponent, points_.power());
    std::erase_if(earlier, [&](u64 point) { return point >= iteration; });
    std::ranges::sort(earlier, std::greater());
    Power power{.steps = iteration};
    for (const u64 point : earlier) {
      std::optional<mpz_class> start = points_.read(point);
      if (!start) continue;
      power = {.start = std::move(*start), .steps = iteration - point};
      break;
    }
    context_.log("{} computes its lost proof point {} again, by {} squarings", proof_.exponent, iteration, power.steps);
    Phase phase = context_.powerPhase(proof_.exponent, power, caution_);
    phase.describe = describeAs("computing a proof point");
    phase.store = checkpoints(fmt::format("point{}-{}", iteration, power.steps));
    points_.write(iteration, context_.runner.run(phase).state->value("residue"));
    std::ranges::for_each(phase.store->files(), removePath);
    ++recomputed_;
  }

  void build() {
    for (;;) {
      try {
        return buildFromPoints();
      } catch (const DamagedPoint& point) {
        recompute(point.iteration);
      }
    }
  }

  // Beyond the points that are worth computing again, a damaged one ends the proof at the level before.
  PointReader reader() const {
    return [this, read = points_.reader()](u64 index) {
      std::optional<mpz_class> point = read(index);
      if (point || recomputed_ >= PointStore::mostRecomputed(points_.power())) return point;
      throw DamagedPoint{proofPoints(proof_.exponent, points_.power())[index]};
    };
  }

  void buildFromPoints() {
    using Memory = ProofBuilder::Memory;
    const u32 power = points_.power();
    Memory memory = Memory::roomy;
    const auto leaner = [&](const Error&) -> std::optional<Needs> {
      if (std::exchange(memory, Memory::lean) == Memory::lean) return std::nullopt;
      return ProofBuilder::needs(memory, power);
    };
    proof_.residues.resize(1);
    createFolder(scratch_);
    const Phase phase{
        .exponent = proof_.exponent,
        .describe = describeAs("building the proof"),
        .store = checkpoints(fmt::format("build{}", power)),
        .engine =
            [&](const Caution& caution) {
              return createFitting(context_.engines, proof_.exponent, ProofBuilder::needs(memory, power), caution,
                                   leaner);
            },
        .job =
            [&](Engine* engine, const Snapshot* from) {
              return std::make_unique<ProofBuilder>(*engine, memory, power, proof_.residues[0], reader(), from);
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
    // The last middle depends on all before it, so it tells one proof's checkpoints from another's.
    const auto store = checkpoints(fmt::format("verify{:016x}", res64(proof_.residues.back())));
    return proofDiscrepancy(context_, proof_, store, caution_);
  }

  std::shared_ptr<CheckpointStore> checkpoints(std::string extension) const {
    return std::make_shared<CheckpointStore>(context_.log,
                                             CheckpointNames{scratch_, proof_.exponent, std::move(extension)}, 1);
  }

  const Context& context_;
  const PointStore& points_;
  fs::path scratch_;
  Caution caution_;
  Proof proof_;
  u64 recomputed_ = 0;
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

std::vector<mpz_class> makeProof(const Context& context, u32 exponent, const PhaseEnd& test, const PointStore& points,
                                 const fs::path& scratch) {
  if (points.power() == 0) return {};
  return ProofMaker(context, exponent, test, points, scratch).make();
}

// Tests of one exponent with other known factors have other files, and the first may not have been uploaded yet. The
// instances of a pool share the folder, so each stages its file under a name of its own.
ProofInfo publishProof(const Context& context, const Proof& proof) {
  const std::string bytes = encodeProof(proof);
  ProofInfo info{proof.power(), toHex(Hash::md5().add(bytes).digest())};
  const fs::path& folder = context.proofFolder;
  const fs::path staged =
      folder / fmt::format(".{}-{:08x}", info.md5, crc32(storedText(fs::absolute(context.options.dir))));
  createFolder(folder);
  replaceFile(staged, bytes);

  fs::path file = folder / proofFileName(proof);
  try {
    if (!renameIfAbsent(staged, file)) {
      if (readStartIfPresent(file, bytes.size() + 1) != bytes) file.replace_filename(proofFileName(proof, info.md5));
      renameReplacing(staged, file);
    }
  } catch (const Error&) {
    removePath(staged);  // the next try writes it again, if there is one
    throw;
  }
  syncFolder(folder);
  context.log("{} has its proof in {}", proof.exponent, file);
  return info;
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
