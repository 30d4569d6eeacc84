#include "gimps/proof_file.h"

#include <algorithm>

#include "base/error.h"
#include "gimps/work_line.h"
#include "math/bytes.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

std::string proofHeader(const Proof& proof, u32 power) {
  std::string header = fmt::format("PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER={}\nNUMBER=M{}", power, proof.exponent);
  for (const mpz_class& factor : proof.knownFactors) header += '/' + factor.get_str();
  return header + '\n';
}

bool takePrefix(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

void expectText(std::string_view& rest, std::string_view text, std::string_view complaint) {
  if (!takePrefix(rest, text)) throw Error(Status::failed, "{}", complaint);
}

mpz_class takeHeaderNumber(std::string_view& rest, const mpz_class& largest, std::string_view what) {
  constexpr std::size_t mostDigits = 100'000;
  const std::string digits(rest.substr(0, std::min(rest.find_first_not_of("0123456789"), mostDigits)));
  rest.remove_prefix(digits.size());
  mpz_class number = digits.starts_with('0') || digits.empty() ? mpz_class(0) : mpz_class(digits, 10);
  if (number == 0 || (largest != 0 && number > largest)) throw Error(Status::failed, "its {} is not valid", what);
  return number;
}

}  // namespace

std::string proofFileName(const Proof& proof, std::string_view tag) {
  return fmt::format("{}-{}{}{}.proof", proof.exponent, proof.power(), tag.empty() ? "" : "-", tag);
}

std::string encodeProof(const Proof& proof) {
  const std::size_t size = residueBytes(proof.exponent);
  std::string bytes = proofHeader(proof, proof.power());
  bytes.reserve(bytes.size() + size * proof.residues.size());
  for (const mpz_class& residue : proof.residues) bytes += toBytes(residue, size);
  return bytes;
}

Proof decodeProof(std::string_view bytes) {
  if (bytes.starts_with("PRP PROOF\r")) throw Error(Status::failed, "it was copied as text, which changed its bytes");
  expectText(bytes, "PRP PROOF\n", "it is not a PRP proof");
  expectText(bytes, "VERSION=2\n", "only version 2 is supported");
  expectText(bytes, "HASHSIZE=64\n", "only a hash size of 64 is supported");
  expectText(bytes, "POWER=", "it has no POWER line");
  const u64 power = low64(takeHeaderNumber(bytes, Proof::maxPower, "power"));
  expectText(bytes, "\n", "only a single proof with a plain power is supported");
  expectText(bytes, "NUMBER=M", "only Mersenne numbers and base 3 are supported");

  Proof proof{.exponent = low32(takeHeaderNumber(bytes, ~u32{0}, "exponent"))};
  while (takePrefix(bytes, "/")) proof.knownFactors.push_back(takeHeaderNumber(bytes, 0, "known factor"));
  expectText(bytes, "\n", "its NUMBER line is damaged");

  const std::size_t size = residueBytes(proof.exponent);
  if (bytes.size() != (power + 1) * size) {
    throw Error(Status::failed, "it has {} bytes of residues instead of {}", bytes.size(), (power + 1) * size);
  }
  if (const auto refusal = checkTask({.exponent = proof.exponent, .knownFactors = proof.knownFactors})) {
    throw Error(Status::failed, "{}", refusal->explanation);
  }

  const mpz_class modulus = mersenne(proof.exponent);
  for (; !bytes.empty(); bytes.remove_prefix(size)) {
    const mpz_class& residue = proof.residues.emplace_back(fromBytes(bytes.substr(0, size)));
    // Zeros would satisfy the verifier's equation.
    if (residue == 0 || residue >= modulus) {
      throw Error(Status::failed, "residue {} is zero or out of range", proof.residues.size());
    }
  }
  return proof;
}

}  // namespace nightjar
