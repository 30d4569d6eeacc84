#include "ibdwt/plan/cost.h"

#include <cmath>

namespace nightjar {
namespace {

// In microseconds on the reference card. Those for FP64 are fitted to the times of 766 plans from 120K to 66M words,
// with a mean error of 3.4%. There a thread's work is its values times (log2 of the radix, plus the rest in that unit).
constexpr double perTwoPasses = 3.69;
constexpr double perRowProgram = 0.7;   // after the first
constexpr double perMail = 0.048;       // a column group
constexpr double perChain = 0.00317;    // a unit of one thread's work, once for each round of resident groups
constexpr double perIssue = 0.00104;    // a unit of one wave's work
constexpr double perBusiest = 0.00185;  // a unit of the work of the scheduler that has the most of a group's waves
constexpr double perSpill = 0.000038;   // the square of the registers that a thread lacks

// The other types count a scheduler's cycles. Their constants are fitted to 34 plans, with a mean error of 4%.
constexpr double perChainCycle = 0.0001;
constexpr double perIssueCycle = 0.000088;
constexpr double perBusiestCycle = 0.00006;
constexpr double perExchangedSlice = 9;  // cycles, and more where each slice has barriers of its own
constexpr double perLoneSlice = 9.5;
constexpr double perStage = 6;                 // cycles of a thread, for its barrier and its addresses
constexpr double withManyValues = 1.1;         // more than 16 in a thread
constexpr double perColdInstruction = 0.0025;  // beyond the 64 KiB of a kernel that a launch fetches in advance
constexpr double prefetchedInstructions = 4096;
constexpr double cachedInstructions = 8000;  // longer kernels wait for their code all the time

// Microseconds for each megabyte of the array.
constexpr double always = 0.466;
constexpr double beyondCache = 0.22;
constexpr double withOneColumn = 0.234;
constexpr double withMiddle = 1.24;
constexpr double withLoneColumns = 0.19;
constexpr double withLoneRows = 0.21;  // in a pass where no second group computes while one waits for memory

// A guess, for a pass with too few waves on another kind of card. The reference card has few such passes, and the fit
// covers them.
constexpr double withFewWaves = 3;

// Instructions for one element, counted in the code for sm_90. A wide product takes four cycles, and the others one.
struct Count {
  double wide = 0, other = 0;

  Count operator+(Count b) const { return {wide + b.wide, other + b.other}; }
  Count operator*(double times) const { return {wide * times, other * times}; }
};

struct FieldCounts {
  Count twiddle, realProduct;  // with a complex factor, and with a real one
  Count sum, reduction;
  Count square;  // with its twiddles' own products
  Count carry;   // with its weights
};

constexpr FieldCounts countsOf(Field field) {
  switch (field) {
    case Field::fp32: return {{0, 4}, {0, 2}, {0, 2}, {0, 0}, {0, 14}, {0, 34}};
    case Field::m61: return {{16, 30}, {12, 16}, {0, 4}, {0, 8}, {36, 100}, {4, 100}};
    case Field::m31: return {{4, 8}, {2, 4}, {0, 4}, {0, 0}, {8, 34}, {4, 70}};
    case Field::smallPrime: return {{5, 3.5}, {2, 4}, {0, 2}, {2, 2}, {13, 18}, {14, 70}};
    case Field::fp64: break;
  }
  return {};
}

// For one point. A radix of two coprime factors has a reduction between them.
Count dftCount(const FieldCounts& field, u32 radix) {
  const u32 odd = oddPart(radix);
  const u32 two = radix / odd;
  Count count = field.sum * std::log2(two) + field.realProduct * (two == 8 ? 0.25 : two == 16 ? 0.375 : 0);
  if (two == 16) count = count + field.twiddle * 0.25 + field.reduction * 0.375;
  if (odd % 3 == 0) count = count + (field.sum * 2 + field.realProduct * 0.67) * (odd % 9 == 0 ? 2.6 : 1);
  if (odd % 5 == 0) count = count + field.sum * 3.2 + field.realProduct * 1.5;
  if (odd % 7 == 0) count = count + field.sum * 4 + field.realProduct * 2.2;
  return radix > 9 && radix != 16 ? count + field.reduction : count;
}

Count stageCount(const Pass& pass, u32 depth, Field field) {
  const FieldCounts counts = countsOf(field);
  const u32 radix = pass.radixAt(depth);
  const bool inner = depth + 1 == pass.stages();
  Count oneWay =
      dftCount(counts, radix) + Count{0, (pass.whole ? perExchangedSlice : perLoneSlice) * traitsOf(field).slices};
  if (pass.rows || !inner) oneWay = oneWay + counts.twiddle * (1 - 1.0 / radix) + counts.reduction * (1.0 / radix);
  const Count both = oneWay * 2 + (!inner ? Count{} : pass.rows ? counts.square : counts.carry);
  return both * (pass.sequencesAt(depth) * radix);
}

// How many times longer than on the reference card one compute unit takes.
double slowness(double Rates::*rate, const DeviceProfile& device) {
  return referenceRates.*rate / referenceUnits / (device.rates.*rate / device.units);
}

// Waves of 32 threads' worth, and those of the busiest scheduler as if there were four.
std::pair<double, double> loadOf(u32 threads, const DeviceProfile& device) {
  const u32 waves = wavesOf(threads, device);
  const double width = device.unit.waveSize / 32.0;
  return {waves * width,
          static_cast<double>(ceilDiv(waves, device.unit.schedulers)) * device.unit.schedulers * width / 4};
}

double spillMicroseconds(const Pass& pass, u32 wanted) {
  if (pass.registers == 0 || pass.registers >= wanted) return 0;
  return std::pow(wanted - pass.registers, 2) * pass.groupSize() * perSpill * (pass.rows ? 1 : 0.5);
}

// On the reference card FP64 instructions take two fifths of the time, so a slower unit soon takes all of it.
GroupCost fp64Cost(const Pass& pass, const DeviceProfile& device) {
  const double scale = std::max(slowness(&Rates::fp32, device), 0.7 * slowness(&Rates::fp64, device));
  GroupCost cost{.issue = spillMicroseconds(pass, 4 * pass.values() + 56)};
  for (u32 depth = 0; depth < pass.stages(); ++depth) {
    const u32 radix = pass.radixAt(depth);
    const double values = pass.sequencesAt(depth) * radix;
    const double work = values * (std::log2(radix) + 2 + (depth + 1 < pass.stages() ? 0 : pass.rows ? 1 : 3));
    const double odd = values * (radix % 7 == 0 || radix % 9 == 0 ? 2 : radix % 5 == 0 ? 1 : 0);
    const auto [waves, busiest] = loadOf(pass.threadsAt(depth), device);
    cost.chain += work * perChain;
    cost.issue += ((work + odd) * waves * perIssue + work * busiest * perBusiest) * scale;
    cost.uneven += work * (busiest - waves / 4) * perBusiest * scale;
  }
  return cost;
}

// The rows of every part count as one group here.
GroupCost integerCost(const Pass& pass, const DeviceProfile& device) {
  GroupCost cost{.issue = spillMicroseconds(pass, 2 * pass.slices() * pass.values() + (pass.rows ? 36 : 52))};
  double instructions = 0;
  for (const Field field : fieldsOf(pass.type)) {
    double own = 0;
    for (u32 depth = 0; depth < pass.stages(); ++depth) {
      const Count count = stageCount(pass, depth, field);
      const double cycles = 4 * count.wide * slowness(&Rates::wideProducts, device) +
                            (count.other + perStage) * slowness(&Rates::fp32, device);
      const auto [waves, busiest] = loadOf(pass.threadsAt(depth), device);
      cost.chain += cycles * perChainCycle;
      cost.issue += cycles * (waves * perIssueCycle + busiest * perBusiestCycle);
      cost.uneven += cycles * (busiest - waves / 4) * perBusiestCycle;
      own += count.wide + count.other;
    }
    instructions = pass.rows ? std::max(instructions, own) : instructions + own;
  }
  cost.cold = perColdInstruction * std::max(0.0, instructions - prefetchedInstructions);
  if (pass.values() > 16) cost.issue *= withManyValues;
  if (instructions > cachedInstructions) cost.issue *= 2;
  return cost;
}

double passMicroseconds(const CostedShape& shape, u32 groups, double megabytes, const DeviceProfile& device) {
  const bool rows = shape.pass.rows;
  const u32 parts = rows ? traitsOf(shape.pass.type).partCount : 1;
  const u64 perUnit = ceilDiv(u64{groups} * parts, device.units);
  const u64 rounds = ceilDiv(perUnit, shape.resident);
  double microseconds =
      (static_cast<double>(rounds) * shape.cost.chain + static_cast<double>(perUnit) * shape.cost.issue) / parts +
      shape.cost.cold;
  const bool unfitted = device.gpu && device.nvidiaArchitecture != referenceArchitecture;
  if (unfitted && meanWaves(shape.resident, shape.pass.groupSize(), device) < fewestWaves) microseconds *= withFewWaves;
  if (!rows) microseconds += perMail * groups / device.units;
  if (shape.resident == 1 && rounds > 1) microseconds += megabytes * (rows ? withLoneRows : withLoneColumns);
  return microseconds;
}

// Each pass reads and writes the array. What the cache saves of that ends when the array is twice its size.
double memorySeconds(const Plan& plan, const DeviceProfile& device) {
  const auto missed = [&](u64 size) {
    const auto bytes = static_cast<double>(size);
    return std::clamp(2 * (bytes - device.rates.usableCacheBytes), 0.0, bytes);
  };
  double bytes = missed(plan.arrayBytes());
  for (const Field field : fieldsOf(plan.type())) {
    if (plan.middle > 1) bytes += missed(u64{traitsOf(field).bytes()} * plan.points());
  }
  return 4 * bytes / device.rates.memoryBytes;
}

}  // namespace

GroupCost groupCost(const Pass& pass, const DeviceProfile& device) {
  return usesFp64(pass.type) ? fp64Cost(pass, device) : integerCost(pass, device);
}

double modelSeconds(const CostedShape& columns, u32 middle, const CostedShape& rows, const DeviceProfile& device) {
  const Plan plan{columns.pass, middle, rows.pass};
  const double megabytes = 1e-6 * static_cast<double>(plan.arrayBytes());
  const double throughCache = megabytes * referenceRates.cacheBytes / device.rates.cacheBytes;
  const double uncached = std::max(0.0, megabytes - 1e-6 * device.rates.usableCacheBytes) * referenceRates.memoryBytes /
                          device.rates.memoryBytes;
  const u32 parts = traitsOf(plan.type()).partCount;
  double microseconds = perTwoPasses + (parts - 1) * perRowProgram + throughCache * always + uncached * beyondCache;

  // A row group's pieces are then half as wide as a sector of memory.
  const bool narrowest = middle == 1 && fieldsOf(plan.type()).size() > 1;
  if (plan.columns.sequences == 1) microseconds += throughCache * withOneColumn * (narrowest ? 6 : 1);
  if (middle > 1)
    microseconds += parts * perTwoPasses + throughCache * withMiddle * (middle > maxValues ? 2 : 1);  // it spills
  microseconds += passMicroseconds(columns, plan.tiles() + 1, throughCache, device) +
                  passMicroseconds(rows, plan.regularRowGroups() + 1, throughCache, device);

  // Arithmetic never hides behind memory entirely.
  const double floor = memorySeconds(plan, device);
  return std::max(1e-6 * microseconds, floor + 1e-7 * microseconds);
}

// A stretch of stage 1 works on about six registers.
u32 cachedLanes(const Plan& plan, const DeviceProfile& device) {
  constexpr u64 busyWords = 6000;  // of one product, for each compute unit
  const auto lanes = static_cast<u32>(device.rates.usableCacheBytes / 6 / static_cast<double>(plan.arrayBytes()));
  return u64{lanes} * plan.words() >= busyWords * device.units ? lanes : 0;
}

// Of six products four transform two operands, and hold so many registers that half as many groups are resident.
double batchSeconds(const CostedShape& columns, const CostedShape& rows, bool sums, const DeviceProfile& device) {
  const Plan plan{columns.pass, 1, rows.pass};
  const auto bytes = static_cast<double>(plan.arrayBytes());
  const auto passSeconds = [&](const CostedShape& shape, u32 groups) {
    const double lost = shape.resident > 4 ? shape.cost.uneven : 0;  // many small groups even each other out
    return 1e-6 * (shape.cost.issue - lost + shape.cost.chain / shape.resident) * groups / device.units;
  };
  const double arithmetic =
      passSeconds(columns, plan.tiles() + 1) + passSeconds(rows, plan.pairs() + 1) * (sums ? 4.0 / 3 : 1);
  if (!sums) {
    const double perMegabyte = always + withOneColumn / (plan.columns.sequences * plan.columns.sequences);
    return arithmetic + 1e-12 * bytes * perMegabyte * referenceRates.cacheBytes / device.rates.cacheBytes;
  }

  // Trips of the array through memory: in all, and those that arithmetic does not hide.
  constexpr double trips = 4.5;
  const double exposed = 2.1 + 3.0 / plan.columns.sequences + (rows.resident <= 2 ? 0.8 : 0);
  const double trip = bytes / (cachedLanes(plan, device) != 0 ? device.rates.cacheBytes : device.rates.memoryBytes);
  return std::max(arithmetic + exposed * trip, trips * trip + arithmetic / 10);
}

}  // namespace nightjar
