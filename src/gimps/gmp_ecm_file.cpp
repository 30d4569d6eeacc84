#include "gimps/gmp_ecm_file.h"

#include <fmt/core.h>

#include "math/mersenne.h"

namespace nightjar {

void encodeGmpEcmFile(const Stage1Curves& curves, const ByteSink& put) {
  constexpr u32 checksumPrime = 4294967291;
  mpz_class number = mersenne(curves.exponent);
  std::string expression = fmt::format("(2^{}-1)", curves.exponent);
  for (const mpz_class& divisor : curves.divisors) {
    number /= divisor;
    expression += '/' + divisor.get_str();
  }
  const mpz_class shared = number % checksumPrime * big(curves.b1);
  u64 sigma = curves.firstSigma;
  for (const mpz_class& x : curves.x) {
    const mpz_class checksum = x % checksumPrime * shared * big(sigma) % checksumPrime;
    put(fmt::format("METHOD=ECM; PARAM=0; SIGMA={}; B1={}; N={}; X=0x{}; CHECKSUM={}; PROGRAM=nightjar {};\n", sigma++,
                    curves.b1, expression, x.get_str(16), low64(checksum), NIGHTJAR_VERSION));
  }
}

}  // namespace nightjar
