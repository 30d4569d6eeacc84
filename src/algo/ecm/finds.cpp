#include "algo/ecm/finds.h"

#include <algorithm>

#include "algo/ecm/stage1.h"
#include "algo/ecm/stage2.h"
#include "engine/gmp_batch_engine.h"
#include "math/ecm/suyama.h"
#include "math/mersenne.h"
#include "math/splitting.h"

namespace nightjar {
namespace {

mpz_class gcdOfAll(const std::vector<mpz_class>& residues, u32 exponent, const mpz_class& cofactor) {
  mpz_class product = 1;
  for (const mpz_class& residue : residues) product = reduce(product * residue, exponent);
  return gcd(product, cofactor);
}

// Runs a curve again modulo a small number, and gives the first of its factors to show.
mpz_class firstToShow(const EcmOrder& order, u64 sigma, const mpz_class& number) {
  EcmBatch batch = EcmBatch::fresh(order.exponent, sigma, 1);
  mpz_class divisor = 1;
  const auto watch = [&](EcmStage&& stage) {
    do {
      stage.run(1);
      stage.fetch();
      divisor = gcd(batch.residues().front(), number);
    } while (divisor == 1 && !stage.isOver());
  };
  GmpBatchEngine engine(order.exponent, {.registers = EcmShape::mostRegisters}, number);
  watch(EcmStage1(engine, batch, order.bounds.b1));
  if (divisor != 1 || batch.isTested(order.bounds)) return divisor;
  const EcmShape shape = cheapestEcmShape(order.bounds, EcmShape::mostRegisters);
  Legs legs(order.bounds, shape.pairs());
  watch(EcmStage2(engine, batch, order.bounds, shape, legs));
  return divisor;
}

// Factors are told apart by the curves and stages that find them, or else by the moment within one curve.
std::optional<mpz_class> splitByCurves(const EcmOrder& order, const EcmBatch& batch, const mpz_class& number) {
  u64 finder = batch.firstSigma;
  for (u32 i = 0; i < batch.size(); ++i) {
    for (const mpz_class* residue : {&batch.z[i], &batch.residues()[i]}) {
      const mpz_class part = gcd(*residue, number);
      if (part == number) finder = batch.firstSigma + i;
      if (part != number && part != 1) return part;
    }
  }
  const mpz_class part = firstToShow(order, finder, number);
  return part != number && part != 1 ? std::optional(part) : std::nullopt;
}

// As few curves as will account for all the factors.
std::vector<EcmFind> traceToCurves(const EcmBatch& batch, std::vector<mpz_class> factors) {
  std::vector<EcmFind> finds;
  while (!factors.empty()) {
    EcmFind best;
    for (u32 i = 0; i < batch.size(); ++i) {
      EcmFind find{.sigma = batch.firstSigma + i};
      for (const mpz_class& factor : factors) {
        if (gcd(batch.residues()[i], factor) == 1) continue;
        find.factors.push_back(factor);
        if (batch.z[i] % factor != 0) find.stage = 2;
      }
      if (find.factors.size() > best.factors.size()) best = std::move(find);
    }
    std::erase_if(factors, [&](const mpz_class& factor) { return std::ranges::binary_search(best.factors, factor); });
    finds.push_back(std::move(best));
  }
  return finds;
}

}  // namespace

Examined examine(const EcmOrder& order, const EcmBatch& batch, const std::vector<mpz_class>& found) {
  mpz_class cofactor = mersenne(order.exponent);
  for (const mpz_class& factor : order.knownFactors) cofactor /= factor;

  const mpz_class divisor = gcdOfAll(batch.residues(), order.exponent, cofactor);
  mpz_class fresh = divisor;
  for (const mpz_class& factor : found) fresh /= gcd(fresh, factor);
  std::vector<mpz_class> factors = splitAndVerify(
      fresh, order.exponent, [&](const mpz_class& number) { return splitByCurves(order, batch, number); });
  std::erase(factors, cofactor);
  Examined examined{.finds = traceToCurves(batch, std::move(factors))};

  if (!order.keepsStage1) return examined;
  if (divisor != 1) examined.stage1Divisor = gcdOfAll(batch.z, order.exponent, divisor);
  cofactor /= examined.stage1Divisor;
  if (cofactor != 1) examined.stage1 = quotients(batch.x, batch.z, order.exponent, cofactor);
  return examined;
}

}  // namespace nightjar
