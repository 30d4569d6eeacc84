// One piece of work, from a work line or the command line. A field that was not given is empty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

struct Task {
  enum class Kind {
    prp,      // PRP=, PRPDC=; a cofactor test if there are known factors
    ll,       // Test=, DoubleCheck=
    cert,     // Cert=
    pfactor,  // Pfactor= and -pm1: P-1, where the program picks the bounds that are missing
    pminus1,  // Pminus1=: P-1 with both bounds
    factor,   // Factor=: trial factoring
    ecm,      // ECM2=, ECM= and -ecm
  };

  Kind kind = Kind::prp;
  u32 exponent = 0;  // a prime from 3
  std::string aid;   // 32 upper-case hex digits, or empty
  bool doubleCheck = false;
  std::vector<mpz_class> knownFactors;  // each above 1, and their product is a proper divisor of 2^p - 1

  std::optional<double> tfBits;      // there is no factor below 2^tfBits
  std::optional<double> testsSaved;  // by a factor
  std::optional<bool> pm1Done;       // LL only

  // P-1 and ECM. B1 is at least 2. A B2 no larger than B1 means stage 1 only; the 0 of a Pminus1 line is read as 100 *
  // B1. ECM always has a B1, and its B2 is at least that.
  std::optional<u64> b1, b2;
  std::optional<u64> b2Start;  // stage 2 was already done up to here

  u32 squarings = 0;            // CERT
  u32 bitLow = 0, bitHigh = 0;  // trial factoring, from 2^bitLow to 2^bitHigh
  u32 curves = 0;               // ECM
  std::optional<u64> sigma;     // of the first curve

  bool isTest() const { return kind == Kind::prp || kind == Kind::ll; }
  bool isPm1() const { return kind == Kind::pfactor || kind == Kind::pminus1; }

  // A primality test that asks for P-1 first.
  bool needsPm1First() const {
    return kind == Kind::prp ? testsSaved.value_or(0) > 0 : kind == Kind::ll && !pm1Done.value_or(true);
  }

  // What is left of such a test once P-1 has found no factor.
  Task afterPm1() const {
    Task rest = *this;
    rest.b1 = rest.b2 = std::nullopt;
    if (kind == Kind::prp) rest.testsSaved = 0;
    if (kind == Kind::ll) rest.pm1Done = true;
    return rest;
  }

  bool operator==(const Task&) const = default;
};

constexpr u64 maxB1 = 4'000'000'000;
constexpr u64 maxB2 = 1'000'000'000'000'000;
constexpr u64 maxEcmB2 = 10'000'000'000'000;
constexpr u32 maxCurves = 10'000'000;
constexpr u32 usualCurves = 100;
constexpr u64 minSigma = 6;
constexpr u64 maxSigma = ~u64{0} - maxCurves;
constexpr u32 minFactorExponent = 1000;  // trial factoring
constexpr u32 maxFactorBits = 95;
u32 mostFactorBits(u32 exponent);  // a factor is 2kp + 1, and k must fit 64 bits

struct Refusal {
  std::string cause;  // a fixed word, such as "exponent-not-prime"; "foreign" for another program's work
  std::string explanation;
};

// The checks on a task's numbers, wherever it came from.
std::optional<Refusal> checkExponent(u64 exponent);
std::optional<Refusal> checkTask(const Task& task);

// Whether the result of one answers the other. AutoPrimeNet and users may change all else while a job runs.
bool sameWork(const Task& a, const Task& b);

}  // namespace nightjar
