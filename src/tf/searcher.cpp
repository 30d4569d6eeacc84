#include "tf/searcher.h"

#include <algorithm>
#include <bit>
#include <random>
#include <utility>

#include "tf/sieve.h"

namespace nightjar {
namespace {

constexpr u32 hitWords = 1 + 2 * TfMethod::maxHits;
constexpr u64 mostCandidates = (u64{1} << 32) - (1 << 25);  // indices, and the next hit of any prime, fit 32 bits

// The sieve and the set-up of a candidate cost about ten squarings.
double workPerCandidate(const PowerChain& chain) { return chain.steps + 10; }

constexpr u64 offsetLimit = 1 << 15;  // between the first k of a bundle's members

bool canShareALaunch(std::span<const Stretch> bundle) {
  const auto [lowest, highest] = std::ranges::minmax(bundle, {}, &Stretch::first);
  const auto [shortest, longest] = std::ranges::minmax(bundle, {}, &Stretch::count);
  return highest.first - lowest.first < offsetLimit && longest.count - shortest.count <= 1 && shortest.count > 0;
}

u64 stepOf(const Level& level) { return u64{level.exponent()} * 2 * level.modulus(); }

u64 upperWords(const mpz_class& value) { return low64(value >> 32); }

}  // namespace

Searcher::Searcher(Device& device, const TfMethod& method)
    : device_(device), method_(method), hits_(device.allocate(hitWords * sizeof(u32))) {}

void Searcher::compile(const Level& level) {
  const Source source = method_.source(level);
  if (source.prelude == prelude_) return;
  program_ = device_.compile(source);
  prelude_ = source.prelude;
  preparedFor_ = {};
  passed_ = false;
  speed_ = {};
}

void Searcher::prepare(const Level& level) {
  const std::pair wanted(level.exponent(), level.bits());
  if (preparedFor_ == wanted) return;
  preparedFor_ = {};
  compile(level);
  if (program_) {
    invert_ = program_->kernel("invertStep", method_.groupSize, 0);
    aim_ = program_->kernel("aimSieve", method_.groupSize, 0);
    search_ = program_->kernel("search", method_.groupSize, 4 * (method_.segmentWords + TfMethod::counters));
    program_.reset();
  }
  if (const std::array key = Sieve::keyFor(level, method_); key != sieveKey_) {
    const Sieve sieve(level, method_);
    sieveKey_ = {};
    divisors_.reset();
    tables_.reset();
    divisors_ = device_.allocate(TfMethod::bundle * sieve.divisors.size() * sizeof(Sieve::Divisor));
    device_.write(*divisors_, std::as_bytes(std::span(sieve.divisors)));
    tables_ = device_.upload(sieve.tables);
    frequentEnd_ = sieve.frequentEnd;
    rareStart_ = sieve.rareStart;
    end_ = sieve.end;
    padded_ = static_cast<u32>(sieve.divisors.size());
    sieveKey_ = key;
  }
  device_.launch(*invert_, static_cast<u32>(ceilDiv(padded_, method_.groupSize)), *divisors_, padded_, stepOf(level));
  chain_ = method_.chain(level);
  preparedFor_ = wanted;
}

// A display's watchdog ends a launch after two seconds, and a desktop stutters long before. Until a kernel has been
// timed, a launch has one segment for each compute unit.
u64 Searcher::longestLaunch() const {
  constexpr double launchSeconds = 0.1;
  const u64 least = u64{device_.capabilities().computeUnits} * method_.segmentBits();
  const auto timed = static_cast<u64>(launchSeconds * speed_.workPerSecond / workPerCandidate(chain_));
  return std::min(std::max(least, timed), mostCandidates);
}

// Segments are shortened so that every compute unit gets as many, and none idles while others do one more.
u32 Searcher::segmentWordsFor(u64 count, u64 members) const {
  const u64 units = device_.capabilities().computeUnits;
  const u64 groups = units * ceilDiv(members * ceilDiv(count, method_.segmentBits()), units);
  return static_cast<u32>(std::max<u64>(ceilDiv(count, 32 * (groups / members)), method_.segmentWords / 2));
}

// At the start of a launch all groups sieve and none tests, and at its end some units idle. So a long stretch is cut
// into as few launches as can be, and the whole classes of a short level are bundled.
void Searcher::search(const Level& level, std::span<const Stretch> stretches, const mpz_class& target) {
  for (std::size_t members = 0; !stretches.empty(); stretches = stretches.subspan(members)) {
    const Stretch first = stretches.front();
    members = 1;
    if (first.count == 0) continue;
    prepare(level);
    const u64 most = std::min({u64{TfMethod::bundle}, u64{stretches.size()}, longestLaunch() / first.count});
    while (members < most && canShareALaunch(stretches.first(members + 1))) ++members;
    if (members > 1) {
      launch(level, stretches.first(members), segmentWordsFor(first.count + 1, members), target);
      continue;
    }
    const u64 length = ceilDiv(first.count, ceilDiv(first.count, longestLaunch()));
    for (u64 done = 0; done < first.count; done += length) {
      const Stretch piece{first.first + done * level.modulus(), std::min(length, first.count - done)};
      launch(level, {&piece, 1}, segmentWordsFor(length, 1), target);
    }
  }
}

void Searcher::launch(const Level& level, std::span<const Stretch> bundle, u32 segmentWords, const mpz_class& target) {
  const u64 leastK = std::ranges::min(bundle, {}, &Stretch::first).first;
  const auto count = static_cast<u32>(std::ranges::max(bundle, {}, &Stretch::count).count);
  const auto members = static_cast<u32>(bundle.size());
  std::array<u64, 2> variations{};  // see cl/tf/sieve.cl
  for (u32 i = 0; i < members; ++i) {
    variations[i / 4] |= (bundle[i].first - leastK + (count - bundle[i].count) * offsetLimit) << 16 * (i % 4);
  }
  if (speed_.queuedWork == 0) speed_.sinceQueued = {};
  speed_.queuedWork += workPerCandidate(chain_) * members * count;

  const mpz_class q = level.candidate(leastK);
  const auto groupsEach = static_cast<u32>(ceilDiv(count, 32 * u64{segmentWords}));
  device_.launch(*aim_, static_cast<u32>(ceilDiv(u64{members} * padded_, method_.groupSize)), *divisors_, padded_,
                 members, variations[0], variations[1], upperWords(q), low32(q), level.exponent());
  device_.launch(*search_, members * groupsEach, *hits_, *divisors_, *tables_, frequentEnd_, rareStart_, end_, padded_,
                 groupsEach, variations[0], variations[1], upperWords(q), low32(q), leastK, level.modulus(), count,
                 segmentWords, level.exponent(), chain_.start, chain_.steps, chain_.doublings, upperWords(target),
                 low32(target));
}

std::optional<double> Searcher::secondsFor(const Level& level, u64 candidates) const {
  if (!speed_.trusted) return std::nullopt;
  return static_cast<double>(candidates) * workPerCandidate(method_.chain(level)) / speed_.workPerSecond;
}

std::optional<std::vector<u64>> Searcher::collect() {
  const std::vector<u32> hits = device_.download<u32>(*hits_, hitWords);
  if (const double work = std::exchange(speed_.queuedWork, 0); work > 0) {
    // A short sample is mostly the wait for the device, and in the first the driver may still have been compiling.
    constexpr double longEnough = 0.01;
    const double seconds = speed_.sinceQueued.seconds();
    speed_.workPerSecond = std::max(speed_.workPerSecond, work / seconds);
    if (++speed_.samples > 1 && seconds > longEnough) speed_.trusted = true;
  }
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
  prepare(host);
  passed_ = false;
  for (u32 planted = 0; planted < 3;) {
    const u64 step = random() % host.steps();
    const Stretch stretch = host.stretch(step, 1);
    if (stretch.count == 0) continue;
    const u64 index = random() % stretch.count;
    const u64 k = stretch.first + index * host.modulus();
    const mpz_class q = host.candidate(k);
    const mpz_class target = method_.power(host, q);
    if (4 * target >= q || target == 1 || mpz_probab_prime_p(q.get_mpz_t(), 1) == 0) continue;
    // The last plant lies in the second member of a bundle.
    std::vector<Stretch> bundle{{stretch.first, index + 1}};
    const Stretch other{host.stretch((step + host.stepsPerClass()) % host.steps(), 1).first, index + 1};
    if (planted == 2 && canShareALaunch(std::array{other, bundle[0]})) bundle.insert(bundle.begin(), other);
    launch(host, bundle, method_.segmentWords - planted * (method_.segmentWords / 4 - 1), target);
    const auto found = collect();
    const auto hasTarget = [&](u64 other) { return method_.power(host, host.candidate(other)) == target; };
    if (!found || !std::ranges::binary_search(*found, k) || !std::ranges::all_of(*found, hasTarget)) return false;
    ++planted;
  }
  return passed_ = true;
}

}  // namespace nightjar
