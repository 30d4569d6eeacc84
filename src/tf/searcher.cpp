#include "tf/searcher.h"

#include <algorithm>
#include <bit>
#include <random>

#include "tf/sieve.h"

namespace nightjar {
namespace {

constexpr u32 hitWords = 1 + 2 * TfMethod::maxHits;
constexpr u64 longestLaunch = (u64{1} << 32) - (1 << 25);  // indices, and the next hit of any prime, fit 32 bits

u64 upperWords(const mpz_class& value) { return low64(value >> 32); }

}  // namespace

Searcher::Searcher(Device& device, const TfMethod& method)
    : device_(device), method_(method), hits_(device.allocate(hitWords * sizeof(u32))) {}

void Searcher::prepare(const Level& level) {
  const std::pair wanted(level.exponent(), level.bits());
  if (preparedFor_ == wanted) return;
  if (const Source source = method_.source(level); source.prelude != prelude_) {
    const auto program = device_.compile(source);
    aim_ = program->kernel("aimSieve", method_.groupSize, 0);
    search_ = program->kernel("search", method_.groupSize, 4 * (method_.segmentWords + TfMethod::counters));
    prelude_ = source.prelude;
  }
  if (const std::array key{level.exponent(), level.modulus(), Sieve::limitFor(level, method_)}; key != sieveKey_) {
    const Sieve sieve(level, method_);
    divisors_.reset();
    tables_.reset();
    divisors_ = device_.upload(sieve.divisors);
    tables_ = device_.upload(sieve.tables);
    frequentEnd_ = sieve.frequentEnd;
    rareStart_ = sieve.rareStart;
    end_ = sieve.end;
    padded_ = static_cast<u32>(sieve.divisors.size());
    sieveKey_ = key;
  }
  preparedFor_ = wanted;
}

// A launch is long enough for its ragged end to matter little, and on a small GPU short enough not to freeze a desktop.
void Searcher::search(const Level& level, Stretch stretch, const mpz_class& target) {
  if (stretch.count == 0) return;
  prepare(level);
  const u64 longest = std::min(longestLaunch, u64{device_.capabilities().computeUnits} * method_.segmentBits() * 64);
  const u64 length = ceilDiv(stretch.count, ceilDiv(stretch.count, longest));
  for (u64 done = 0; done < stretch.count; done += length) {
    const auto count = static_cast<u32>(std::min(length, stretch.count - done));
    const u64 k = stretch.first + done * level.modulus();
    const mpz_class q = level.candidate(k);
    device_.launch(*aim_, static_cast<u32>(ceilDiv(padded_, method_.groupSize)), *divisors_, padded_, upperWords(q),
                   low32(q));
    device_.launch(*search_, static_cast<u32>(ceilDiv(count, method_.segmentBits())), *hits_, *divisors_, *tables_,
                   frequentEnd_, rareStart_, end_, upperWords(q), low32(q), k, level.modulus(), count,
                   upperWords(target), low32(target));
  }
}

std::optional<std::vector<u64>> Searcher::collect() {
  const std::vector<u32> hits = device_.download<u32>(*hits_, hitWords);
  if (hits[0] != 0) device_.write(*hits_, std::vector<std::byte>(sizeof(u32)));
  if (hits[0] > TfMethod::maxHits) return std::nullopt;
  std::vector<u64> found;
  for (u32 i = 0; i < hits[0]; ++i) found.push_back(hits[1 + 2 * i] | u64{hits[2 + 2 * i]} << 32);
  std::ranges::sort(found);
  return found;
}

bool Searcher::findsPlantedFactors(const Level& level, u64 seed) {
  // A lower level may hold no prime at all, and runs on the same kernel as this one.
  const Level host(level.exponent(), std::max(level.bits(), static_cast<u32>(std::bit_width(level.exponent())) + 18));
  std::mt19937_64 random(seed);
  for (int planted = 0; planted < 3;) {
    const Stretch stretch = host.stretch(random() % host.steps(), 1);
    if (stretch.count == 0) continue;
    const u64 index = random() % stretch.count;
    const u64 k = stretch.first + index * host.modulus();
    const mpz_class q = host.candidate(k);
    const mpz_class target = method_.power(host, q);
    if (4 * target >= q || target == 1 || mpz_probab_prime_p(q.get_mpz_t(), 1) == 0) continue;
    search(host, {stretch.first, index + 1}, target);
    const auto found = collect();
    const auto hasTarget = [&](u64 other) { return method_.power(host, host.candidate(other)) == target; };
    if (!found || !std::ranges::binary_search(*found, k) || !std::ranges::all_of(*found, hasTarget)) return false;
    ++planted;
  }
  return true;
}

}  // namespace nightjar
