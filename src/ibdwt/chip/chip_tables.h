// The tables that cl/chip/ reads.
#pragma once

#include "ibdwt/chip/seating.h"
#include "ibdwt/tables/twiddles.h"

namespace nightjar {

// The Seat of cl/chip/transform.cl.
struct Seat {
  u32 mirrorDistance = 0, firstSender = 0, senders = 0, point = 0;
};

struct ChipTables {
  ChipTables(const ChipPlan& plan, const Seating& seating, u32 exponent);

  // A little more than all of them take.
  static u64 bytes(const ChipPlan& plan);

  Table twiddles;
  std::vector<PackedLanes> lanes;    // by thread
  std::vector<Seat> seats;           // likewise
  std::vector<std::byte> positions;  // of each thread of the inner stage, then of the one tile
  std::vector<std::byte> steps;
};

}  // namespace nightjar
