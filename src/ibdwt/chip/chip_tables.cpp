#include "ibdwt/chip/chip_tables.h"

#include "ibdwt/tables/weights.h"

namespace nightjar {
namespace {

// One set. The way back, where it has its own, is for the Mersenne fields alone, and also divides by the odd factor.
Table twiddleSet(const ChipPlan& plan, const Seating& seating, bool backward) {
  const Pass& column = plan.column;
  const ChipTwiddles layout = plan.twiddles();
  const std::vector<Butterfly>& pairs = seating.stages[0].butterflies;
  const u64 multiplier = backward ? oddNegator(plan.words()) : 1;
  std::vector<Root> factors;
  for (u32 depth = 0, tails = 1; depth + 1 < column.stages(); tails *= column.radixAt(depth++)) {
    for (u64 d = 1; d < column.radixAt(depth); ++d) {
      for (u32 i = 0; i < layout.steps.at(depth); ++i) {
        const u64 power = 2 * d * tails * (depth == 0 ? pairs[i].head : i);
        factors.push_back({power * multiplier, backward && depth == 0 ? Root::divided : Root::plain});
      }
    }
  }
  std::vector<Root> halfUs;
  for (u64 c = 0; c < layout.turnPoints; ++c) {
    for (const Butterfly& pair : pairs)
      halfUs.push_back({(plan.words() / 4 + pair.head + c * plan.heads()) * multiplier, Root::divided});
  }
  const std::vector<Part> parts = plan.asMatrix().parts();
  Table set = tabulate(parts, plan.words(), factors, oddPart(plan.points()));
  std::ranges::copy(tabulate(parts, plan.words(), halfUs, 2, Held::asElems), std::back_inserter(set));
  return set;
}

Table twiddlesOf(const ChipPlan& plan, const Seating& seating) {
  Table forward = twiddleSet(plan, seating, false);
  if (plan.twiddles().sets == 1) return forward;
  const auto withOne = [&](Table set, Root::Form form) {
    const Table one = tabulate(plan.asMatrix().parts(), plan.words(), {{0, form}}, oddPart(plan.points()));
    set.insert(set.end(), one.begin(), one.end());
    return set;
  };
  const Table ofMersenne = withOne(twiddleSet(plan, seating, true), Root::divided);
  const Table ofOthers = withOne(forward, Root::plain);
  for (std::size_t at = 0; at < ofOthers.size();) {
    for (const Field field : fieldsOf(plan.type())) {
      for (u32 i = 0; i < traitsOf(field).slices; ++i, ++at)
        forward.push_back(traitsOf(field).mersenneBits != 0 ? ofMersenne[at] : ofOthers[at]);
    }
  }
  return forward;
}

std::vector<PackedLanes> lanesOf(const ChipPlan& plan, const Seating& seating) {
  std::vector<PackedLanes> lanes(plan.groupSize());
  for (u32 depth = 0; depth < plan.column.stages(); ++depth) {
    for (u32 me = 0; me < plan.threadsAt(depth); ++me) {
      const u32 rank = me / plan.residues;
      const Butterfly& own = seating.stages[depth].butterflies[rank];
      const u32 place = (depth == 0 ? own.mirrorPlace : own.place) * plan.residues + me % plan.residues;
      lanes[me].at(depth) = place | (depth == 0 ? rank : own.head) << 16;
    }
  }
  return lanes;
}

// The point before the first thread's point d is the last thread's point d - 1.
std::vector<Seat> seatsOf(const ChipPlan& plan, const Seating& seating) {
  std::vector<Seat> seats(plan.groupSize());
  for (u32 me = 0; me < plan.threadsAt(0); ++me) {
    const Butterfly& own = seating.stages[0].butterflies[me / plan.residues];
    seats[me].mirrorDistance = (own.place - own.mirrorPlace) * plan.residues;
  }
  const SeatedStage& inner = seating.stages.back();
  std::vector<Butterfly> inTime = inner.butterflies;
  std::ranges::sort(inTime, {}, &Butterfly::tail);
  for (u32 me = 0; me < plan.threadsAt(plan.column.stages() - 1); ++me) {
    const u32 residue = me % plan.residues;
    const u32 tail = inner.butterflies[me / plan.residues].tail;
    const u32 senders = tail > 0 ? inTime[tail - 1].place : inTime.back().place - inner.stride;
    seats[me].senders = senders * plan.residues + residue;
    seats[me].firstSender = seats[me].senders + (tail > 0 ? 0 : plan.column.inner * inner.stride * plan.residues);
    seats[me].point = residue * plan.points() + tail;
  }
  return seats;
}

}  // namespace

ChipTables::ChipTables(const ChipPlan& plan, const Seating& seating, u32 exponent)
    : twiddles(twiddlesOf(plan, seating)), lanes(lanesOf(plan, seating)), seats(seatsOf(plan, seating)) {
  const Weights weights(plan.asMatrix(), exponent);
  steps = weights.steps(1);
  const std::vector<std::byte> inTime = weights.positions();
  const u32 size = CarryLayout(plan.column).positionBytes;
  const auto append = [&](u32 index) { std::copy_n(&inTime.at(index * size), size, std::back_inserter(positions)); };
  for (const Butterfly& each : seating.stages.back().butterflies) {
    for (u32 residue = 0; residue < plan.residues; ++residue) append(each.tail);
  }
  append(plan.column.innerThreads());
}

u64 ChipTables::bytes(const ChipPlan& plan) {
  const u64 ofThread = sizeof(PackedLanes) + sizeof(Seat) + CarryLayout(plan.column).positionBytes;
  return u64{elemBytes(plan.type())} * plan.twiddles().count + ofThread * (plan.groupSize() + 1);
}

}  // namespace nightjar
