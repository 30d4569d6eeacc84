// -selftest: a broad check for a new card or driver. Every transform tried must agree with GMP, with its conforming
// twin and with its own Gerbicz check, and whole tests through the real job path must tell primes from composites.
#include <algorithm>
#include <cstdio>

#include "algo/checked_power.h"
#include "app/card_report.h"
#include "app/commands.h"
#include "base/log.h"
#include "base/scratch_folder.h"
#include "engine/gmp_engine.h"
#include "run/progress_log.h"
#include "tf/searcher.h"
#include "work/dispatch.h"

namespace nightjar {
namespace {

std::vector<u32> selfTestExponents(const Context& context) {
  if (!context.options.exponents.empty()) return context.options.exponents;
  if (!context.device->capabilities().gpu) return {86'243, 756'839};
  return {86'243, 756'839, 3'021'377, 13'466'917, 32'582'657, 57'885'161, 82'589'933, 136'279'841, 332'220'523};
}

void expect(bool condition, std::string_view otherwise) {
  if (!condition) throw Error(Status::failed, "{}", otherwise);
}

// Full-size squarings take GMP up to seconds, so it vouches for two and the Gerbicz check for the rest.
std::string testTransform(const Context& context, const Card& card, u32 exponent, std::vector<std::string>& plans) {
  constexpr u64 steps = 500;
  gmp_randclass random(gmp_randinit_default);
  const Power power{random.get_z_bits(exponent - 1) + 1, steps, random.get_z_bits(steps), 50};
  GmpEngine exact(exponent, CheckedPower::needs(steps));
  exact.write(Reg{0}, power.start);
  for (const u64 bit : {steps - 1, steps - 2}) {
    exact.square(Reg{0}, 1, {.times = bitAt(power.bits, bit) ? 3U : 1U});
  }

  std::string summary;
  mpz_class fastResidue;
  for (const bool conforming : {false, true}) {
    const auto engine = context.engines.create(exponent, CheckedPower::needs(steps), {.conforming = conforming});
    CheckedPower job(*engine, power, nullptr);
    job.advance(2);
    expect(job.residue() == exact.read(Reg{0}), "the squarings differ from GMP's");
    while (job.progress().done < steps) {
      context.runner.throwIfStopped();
      job.advance(10);
    }
    const Check check = job.check({});
    const Health health = engine->health();
    expect(!health.stalled, "a kernel stalled");
    expect(health.sound(), fmt::format("the round-off is {:.3f}", health.roundoff));
    expect(check.verdict == Verdict::verified, "the Gerbicz check failed");
    if (conforming) {
      expect(check.state.value("residue") == fastResidue, "the fast and the conforming kernels differ");
    } else {
      fastResidue = check.state.value("residue");
      summary = fmt::format("{} words, round-off {:.3f}", formatWords(engine->words()), health.roundoff);
      if (exponent < Card::smallestExponent) continue;
      if (const auto seconds = timeSquarings(*engine))
        plans.push_back(fmt::format("M{}: {}; {:.1f} us a squaring", exponent, card.lastRung(), 1e6 * *seconds));
    }
  }
  return summary;
}

Result resultOf(const Context& outer, const Task& task) {
  const ScratchFolder folder;
  const Options options{.dir = folder.path()};
  const Context context{options, outer.log, outer.stop, outer.runner, outer.engines, outer.device, folder / "proof"};
  return runTask(context, task).get().results.at(0);
}

std::string testWholeJob(const Context& context, Task::Kind kind, u32 exponent, bool prime) {
  const Result result = resultOf(context, {.kind = kind, .exponent = exponent});
  if (const auto* prp = std::get_if<PrpResult>(&result.details)) {
    expect(prp->gerbiczErrors == 0, "checks failed on the way");
    expect(prp->probablePrime == prime, "the verdict is wrong");
  } else {
    const auto& ll = std::get<LlResult>(result.details);
    expect(ll.jacobiErrors == 0, "checks failed on the way");
    expect(ll.prime == prime, "the verdict is wrong");
  }
  return prime ? "prime" : "composite";
}

// The bounds are the least with which that curve finds that factor.
struct KnownCurve {
  u32 exponent;
  u64 factor, sigma, b1, b2;
};

std::vector<KnownCurve> selfTestCurves(const Context& context) {
  std::vector<KnownCurve> curves{{3061, 39770030257, 275038276201541, 937, 3359}};
  if (!context.device->capabilities().gpu) return curves;
  curves.push_back({181789, 10444505207, 114398254282491, 743, 1627});
  curves.push_back({2015359, 223785463361, 26473704786280, 509, 2617});
  return curves;
}

std::string testCurve(const Context& context, const KnownCurve& curve) {
  const Result result = resultOf(context, {.kind = Task::Kind::ecm,
                                           .exponent = curve.exponent,
                                           .b1 = curve.b1,
                                           .b2 = curve.b2,
                                           .curves = 1,
                                           .sigma = curve.sigma});
  expect(std::ranges::count(std::get<EcmResult>(result.details).factors, big(curve.factor)) == 1,
         "the factor was missed");
  return "known factor found";
}

std::string testTrialFactoring(Device& device, u32 exponent) {
  for (const Arithmetic arithmetic : {Arithmetic::integer, Arithmetic::mixed}) {
    if (arithmetic == Arithmetic::mixed && !device.capabilities().fp64) continue;
    Searcher searcher(device, TfMethod::on(device.capabilities(), arithmetic));
    for (const u32 bits : {69U, 82U, 88U}) {
      expect(searcher.findsPlantedFactors({exponent, bits}, bits), fmt::format("a factor of {} bits was missed", bits));
    }
  }
  return "planted factors found";
}

}  // namespace

Status runSelfTest(const Context& context, Card& card) {
  std::vector<std::string> plans;
  u32 passed = 0;
  u32 failed = 0;
  const auto attempt = [&](std::string_view name, u32 exponent, const std::function<std::string()>& test) {
    std::string outcome;
    try {
      outcome = "ok: " + test();
      ++passed;
    } catch (const Error& error) {
      const bool skipped = error.status() == Status::memory;
      outcome = fmt::format("{}: {}", skipped ? "skipped" : "FAILED", error.what());
      if (!skipped) ++failed;
    }
    fmt::print("{:<9} {:>10}  {}\n", name, exponent, outcome);
    static_cast<void>(std::fflush(stdout));
  };

  for (const u32 exponent : selfTestExponents(context)) {
    attempt("transform", exponent, [&] { return testTransform(context, card, exponent, plans); });
  }
  for (const u32 exponent : {11'213U, 11'239U}) {
    const bool prime = exponent == 11'213;
    attempt("PRP", exponent, [&] { return testWholeJob(context, Task::Kind::prp, exponent, prime); });
    attempt("LL", exponent, [&] { return testWholeJob(context, Task::Kind::ll, exponent, prime); });
  }
  for (const KnownCurve& curve : selfTestCurves(context))
    attempt("ECM", curve.exponent, [&] { return testCurve(context, curve); });
  attempt("TF", 136'279'841, [&] { return testTrialFactoring(*context.device, 136'279'841); });
  fmt::print("\nFor a bug report:\n{}{} passed, {} failed\n", cardReport(card, plans), passed, failed);
  return failed == 0 && passed > 0 ? Status::ok : Status::failed;
}

}  // namespace nightjar
