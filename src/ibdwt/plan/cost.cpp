#include "ibdwt/plan/cost.h"

#include <cmath>

namespace nightjar {
namespace {

// Fitted to the times of 766 plans on an H100, from 120K to 66M words; the mean error is 3.4%. The factors for
// integers are fitted to 100 plans, with a mean error of 5%.
//
// In microseconds. A thread's work is counted as its values times (log2 of the radix, plus the rest in that unit).
constexpr double perTwoPasses = 3.69;
constexpr double perMail = 0.048;       // a column group
constexpr double perChain = 0.00317;    // a unit of one thread's work, once for each round of resident groups
constexpr double perIssue = 0.00104;    // a unit of one wave's work
constexpr double perBusiest = 0.00185;  // a unit of the work of the scheduler that has the most of a group's waves
constexpr double perSpill = 0.000038;   // the square of the registers that a thread lacks

// Microseconds for each megabyte of the array.
constexpr double always = 0.466;
constexpr double beyondCache = 0.22;
constexpr double withOneColumn = 0.234;
constexpr double withMiddle = 1.24;
constexpr double withLoneColumns = 0.19;
constexpr double withLoneRows = 0.21;  // in a pass where no second group computes while one waits for memory

// How many times longer a wave takes to issue a unit of work than with full-rate FP64. An integer thread with many
// values has long code, makes more calls and leaves room for fewer others.
double effort(const Pass& pass, bool rows, const DeviceProfile& device) {
  if (!isExact(pass.type)) return device.rates.fp32 > 12 * device.rates.fp64 ? 50 : 1;
  const double columns =
      pass.type == NumberType::m31m61 ? (pass.values() <= 9 ? 2.8 : 5.7) : (pass.values() <= 9 ? 1.9 : 4.6);
  return columns * (!rows ? 1 : oddPart(pass.length()) == 1 ? 1.35 : 1.9);
}

double passMicroseconds(const Shape& shape, bool rows, u32 groups, double megabytes, const DeviceProfile& device) {
  const Pass& pass = shape.pass;
  const double passEffort = effort(pass, rows, device);
  double chain = 0;
  double issue = 0;
  const auto stage = [&](u32 threads, u32 sequences, u32 radix, double extra) {
    const double work = sequences * radix * (std::log2(radix) + 2 + extra);
    const double odd = sequences * radix * (radix % 7 == 0 || radix % 9 == 0 ? 2 : radix % 5 == 0 ? 1 : 0);
    const u32 waves = wavesOf(threads, device);
    chain += work * perChain;
    issue += (work + odd) * waves * perIssue * passEffort +
             work * static_cast<double>(ceilDiv(waves, device.unit.schedulers)) * perBusiest;
  };
  stage(pass.outerThreads(), 1, pass.outer, 0);
  if (pass.mid > 1) stage(pass.midThreads(), pass.midSequences(), pass.mid, 0);
  stage(pass.innerThreads(), pass.sequences, pass.inner, rows ? 1 : 3);

  if (const u32 wanted = 4 * pass.values() + 56; pass.registers != 0 && pass.registers < wanted) {
    issue += std::pow(wanted - pass.registers, 2) * pass.groupSize() * perSpill * (rows ? 1 : 0.5);
  }

  const u64 perUnit = ceilDiv(groups, device.units);
  const u64 rounds = ceilDiv(perUnit, shape.resident);
  double microseconds = static_cast<double>(rounds) * chain * (isExact(pass.type) ? 5.3 * elemParts(pass.type) : 1) +
                        static_cast<double>(perUnit) * issue;
  if (!rows) microseconds += perMail * groups / device.units;
  if (shape.resident == 1 && rounds > 1) microseconds += megabytes * (rows ? withLoneRows : withLoneColumns);
  return microseconds;
}

}  // namespace

double modelSeconds(const Shape& columns, u32 middle, const Shape& rows, const DeviceProfile& device) {
  const Plan plan{columns.pass, middle, rows.pass};
  const double megabytes = 1e-6 * static_cast<double>(plan.arrayBytes());
  const double uncached = std::max(0.0, megabytes - 1e-6 * device.rates.usableCacheBytes);
  double microseconds = perTwoPasses + megabytes * always + uncached * beyondCache;
  if (plan.columns.sequences == 1) microseconds += megabytes * withOneColumn;
  if (middle > 1) {
    microseconds += perTwoPasses + megabytes * withMiddle * (middle > maxValues ? 2 : 1);  // it spills
  }
  return 1e-6 * (microseconds + passMicroseconds(columns, false, plan.tiles() + 1, megabytes, device) +
                 passMicroseconds(rows, true, plan.rowGroups(), megabytes, device));
}

}  // namespace nightjar
