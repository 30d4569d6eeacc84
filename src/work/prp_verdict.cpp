#include "work/prp_verdict.h"

#include <numeric>

#include "algo/prp.h"
#include "math/mersenne.h"

namespace nightjar {

// If N = Mp / F is prime then 3^N = 3 modulo N, so R = 3^(Mp - 1) = 3^(F - 1) modulo N. That power is taken modulo Mp
// on the device, where the CPU would need minutes, and N divides a difference exactly when Mp divides F times it.
PrpResult judgePrp(const Context& context, u32 exponent, const std::vector<mpz_class>& knownFactors,
                   const mpz_class& last, const Caution& caution) {
  PrpResult result{.residue = fermatResidue(last, exponent), .knownFactors = knownFactors};
  if (knownFactors.empty()) {
    result.probablePrime = result.residue == 1;
    return result;
  }

  const mpz_class product =
      std::accumulate(knownFactors.begin(), knownFactors.end(), mpz_class(1), std::multiplies<mpz_class>());
  const Power power = powerOfThree(product - 1);
  Phase phase = context.powerPhase(exponent, power, caution);
  phase.describe = describeAs("judging the cofactor");
  const SharedSnapshot expected = context.runner.run(phase).state;
  result.probablePrime = reduce((result.residue - expected->value("residue")) * product, exponent) == 0;
  return result;
}

}  // namespace nightjar
