#include "algo/ecm/stage1.h"

#include "math/ecm/costs.h"
#include "math/ecm/prac.h"
#include "math/primes.h"

namespace nightjar {

u64 EcmStage1::countProducts(u64 b1) {
  u64 products = 0;
  forEachPrime(0, b1, [&](u64 prime) {
    const u32 each = prime == 2 ? productsToDouble : shortestPracChain(prime).products;
    for (u64 room = b1; room >= prime; room /= prime) products += each;
  });
  return products;
}

EcmStage1::EcmStage1(BatchEngine& engine, EcmBatch& batch, u64 b1)
    : EcmStage(engine, registers, batch), b1_(b1), point_(loadPoint()), primes_(batch.coverage.done, b1) {}

// The twos come first. Later, a difference of order 2 would spoil a sum.
bool EcmStage1::step() {
  const u64 prime = primes_.next_prime();
  if (prime <= batch_.coverage.done) return true;
  for (u64 room = b1_; room >= prime; room /= prime) point_ = curves_.timesPrime(std::move(point_), prime);
  batch_.coverage.done = std::min(prime, b1_);
  batch_.steps = nominalStage1Products(batch_.coverage.done);
  return true;
}

void EcmStage1::fetch() {
  batch_.x = recorder_.fetch(point_.x);
  batch_.z = recorder_.fetch(point_.z);
}

}  // namespace nightjar
