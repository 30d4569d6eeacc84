#include "math/pm1/pairing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/pm1/wheel.h"

namespace nightjar {
namespace {

// Calls emit(m, i) for each product, of block m and the offset with index i.
template <class Emit>
class Matcher {
 public:
  Matcher(OddSet& owed, const PairedShape& shape, Emit emit)
      : owed_(owed), d_(shape.d), low_(std::max(owed.from(), owed.to() / relocator(shape.d))), emit_(emit) {
    const std::vector<u32> offsets = wheelOffsets(d_, shape.offsets);
    reach_ = offsets.back();
    indexOf_.resize(reach_ + 1);
    for (u32 i = 0; i < offsets.size(); ++i) indexOf_[offsets[i]] = i;
    for (u32 i = 0; i < d_; ++i) coprime_.push_back(std::gcd(i, d_) == 1 ? 1 : 0);
  }

  void run(const Stop& abandoned) {
    const std::vector<u32> small = takeSmall();
    single_ = owed_;
    single_.forEach([&](u64 number) {
      if (!abandoned.requested() && pairWith(number, number, number + reach_)) single_.erase(number);
    });
    for (auto offset = small.rbegin(); offset != small.rend() && !abandoned.requested(); ++offset)
      relocate(owed_.from() + *offset);
    if (abandoned.requested()) return;
    single_.forEach([&](u64 number) { test(blockOf(number, d_), number); });
  }

 private:
  // Multiples that a plan for another D chose lose what they share with this one. Returns offsets into the range.
  std::vector<u32> takeSmall() {
    owed_.forEach([&](u64 number) {
      if (coprime_[number % d_] != 0) return;
      owed_.erase(number);
      while (coprime_[number % d_] == 0) number /= std::gcd(number, u64{d_});
      owed_.insert(number);
    });
    std::vector<u32> small;
    owed_.forEach([&](u64 number) {
      if (number > low_) return;
      small.push_back(static_cast<u32>(number - owed_.from()));
      owed_.erase(number);
    });
    return small;
  }

  // Pairs `number` with the lowest single one that mirrors it about a multiple of D in (from, to].
  bool pairWith(u64 number, u64 from, u64 to) {
    for (u64 block = from / d_ + 1; block * d_ <= to; ++block) {
      if (const u64 partner = 2 * block * d_ - number; single_.contains(partner)) {
        single_.erase(partner);
        test(block, number);
        return true;
      }
    }
    return false;
  }

  // A multiple that finds no partner becomes a single, so that a later one can pair with it.
  void relocate(u64 number) {
    constexpr u32 mostTries = 64;
    u64 multiple = 0;
    u32 tries = 0;
    for (u64 times = low_ / number + 1; times <= owed_.to() / number && tries < mostTries; ++times) {
      if (coprime_[times % d_] == 0) continue;
      ++tries;
      multiple = times * number;
      if (owed_.contains(multiple)) return;
      if (pairWith(multiple, multiple - std::min<u64>(multiple, reach_ + 1), multiple + reach_)) {
        owed_.insert(multiple);
        return;
      }
    }
    owed_.insert(multiple);
    single_.insert(multiple);
  }

  void test(u64 block, u64 number) {
    const u64 centre = block * d_;
    emit_(block, indexOf_[std::max(centre, number) - std::min(centre, number)]);
  }

  OddSet& owed_;
  OddSet single_;  // owed, and in no product yet
  u32 d_;
  u64 low_;  // numbers up to here are relocated
  u32 reach_ = 0;
  std::vector<u32> indexOf_;
  std::vector<u8> coprime_;
  Emit emit_;
};

double primesUpTo(double limit) { return limit / std::max(std::log(limit) - 1.08, 1.0); }

}  // namespace

PairedPlan planPairs(OddSet& owed, const PairedShape& shape, const Stop& abandoned) {
  PairedPlan plan{.offsets = wheelOffsets(shape.d, shape.offsets), .firstBlock = owed.from() / shape.d};
  Matcher(owed, shape, [&](u64 block, u32 index) {
    plan.products.push_back({.block = static_cast<u32>(block - plan.firstBlock),
                             .round = static_cast<u16>(index / shape.buffers),
                             .buffer = static_cast<u16>(index % shape.buffers)});
  }).run(abandoned);
  if (abandoned.requested()) return {};
  std::ranges::sort(plan.products, {}, [](const PairedProduct& product) { return product.rank(); });
  return plan;
}

u64 countPairs(OddSet owed, const PairedShape& shape) {
  u64 count = 0;
  Matcher(owed, shape, [&](u64 /*block*/, u32 /*index*/) { ++count; }).run(Stop());
  return count;
}

PairedWork estimatePairs(u64 from, u64 to, const PairedShape& shape) {
  const auto high = static_cast<double>(to);
  const double low = std::max(static_cast<double>(from), high / relocator(shape.d));
  const double swept = std::max(1.0, primesUpTo(high) - primesUpTo(low));
  const double relocated = primesUpTo(low) - primesUpTo(static_cast<double>(from));

  // A prime has `mirrors` possible partners, and each is prime by the chance `density`. The share that stays single
  // and the cost of a relocated prime are fits to countPairs.
  const double perBlock = halfTotient(shape.d);
  const double mirrors = shape.offsets / perBlock;
  const double blocks = (high - low) / shape.d + 1;
  const double density = std::min(0.9, swept / (2 * perBlock * blocks));
  const double partners = -std::min(mirrors, blocks) * std::log1p(-density);
  const double singles = swept / (1 + partners + 0.22 * std::pow(partners, 1.45));

  PairedWork work{.products = (swept + singles) / 2 + 0.42 * relocated};
  const double reach = mirrors * shape.d / 2;
  work.rounds = std::min(std::ceil(shape.rounds() * std::min(1.0, high / reach)), work.products);
  work.steps = work.rounds * (blocks - 1) + std::min(reach, high) / 2;
  return work;
}

}  // namespace nightjar
