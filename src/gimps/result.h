// What a job found, and the JSON line that tells GIMPS.
#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/types.h"
#include "math/big.h"

namespace nightjar {

struct ProofInfo {
  u32 power = 0;
  std::string md5;  // of the whole file, in lower-case hex
};

struct PrpResult {
  bool probablePrime = false;
  mpz_class residue;                    // 3^(Mp - 1) mod Mp; only the low 2048 bits are reported
  std::vector<mpz_class> knownFactors;  // with any, the residue type is 5
  u32 gerbiczErrors = 0;
  std::optional<ProofInfo> proof;
};

struct LlResult {
  bool prime = false;
  u64 res64 = 0;
  u32 shift = 0;
  u32 jacobiErrors = 0;
};

struct CertResult {
  std::string sha3;  // as reported: hex, with the digest's bytes in reverse order
  u32 squarings = 0;
  u32 gerbiczErrors = 0;
};

struct Pm1Result {
  u64 b1 = 0;
  u64 b2 = 0;  // reported only if above b1
  std::vector<mpz_class> factors;
  std::vector<mpz_class> knownFactors;
  u64 b2Start = 0;  // if not 0, the primes from b1 up to here were not tested
};

struct TfResult {
  u32 bitLow = 0, bitHigh = 0;
  bool rangeComplete = true;
  std::vector<mpz_class> factors;
  std::vector<mpz_class> knownFactors;
};

struct EcmResult {
  u64 b1 = 0, b2 = 0;
  u64 curves = 0;  // whole ones
  std::vector<mpz_class> factors;
  u32 stage = 0;  // this and sigma only with factors
  u64 sigma = 0;
  std::vector<mpz_class> knownFactors;
};

struct Result {
  u32 exponent = 0;
  u32 fftLength = 0;  // in words; 0 leaves it out
  std::variant<PrpResult, LlResult, CertResult, Pm1Result, TfResult, EcmResult> details;
};

// Who reports a result, and when. Empty texts are left out.
struct Signature {
  std::string user, computer, aid;
  std::time_t time = 0;
  std::string device;  // the card that did the work
};

// One line of UTF-8, without the newline.
std::string resultJson(const Result& result, const Signature& signature);

// Such a line under another assignment id, or under none.
std::string withAid(const std::string& line, const std::string& aid);

}  // namespace nightjar
