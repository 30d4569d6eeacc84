#include "ibdwt/gpu/prelude.h"

#include <fmt/core.h>

#include <bit>

#include "ibdwt/gpu/stage_source.h"
#include "ibdwt/tables/weights.h"

namespace nightjar {
namespace {

std::string defineWanted(std::span<const char* const> kernels, Wanted wanted) {
  std::string text;
  for (const char* kernel : kernels) {
    const bool built = wanted == Wanted::all || (wanted == Wanted::first) == (kernel == kernels.front());
    text += fmt::format("#define WANT_{} {:d}\n", kernel, built);
  }
  return text;
}

std::string defineLayout(const Plan& plan, u32 columns) {
  return define({{"WIDTH", plan.width()}, {"COLUMNS", columns}, {"TILE_PAIRS", plan.tilePairs}, {"KEEP", plan.keep}});
}

// In elements of that part.
u64 planeStart(const Plan& plan, u32 part) {
  const auto fields = fieldsOf(plan.type());
  return u64{slicesOf(fields.first(part))} * plan.points() / traitsOf(fields[part]).slices;
}

std::string defineBatch(const Plan& plan, Serving serving) {
  return define({{"ENTRIES", Batch::entriesFor(serving)},
                 {"ARRAY_SLICES", plan.arrayBytes() / sliceBytes},
                 {"SIZE_Batch", Batch::bytesFor(serving)}});
}

// A product of two sums holds a second set of values, and so leaves room for fewer groups.
u32 productRegisters(const Pass& rows, const DeviceProfile& device) {
  if (rows.registers == 0) return 0;
  const u32 wanted = std::min(rows.registers + 2 * rows.slices() * rows.values(), device.unit.threadRegisters);
  return registersForGroups(std::max(groupsWithRegisters(wanted, rows.groupSize(), device), 1U), rows.groupSize(),
                            device);
}

LocalMemory rowMemoryOf(const Plan& plan, Field field, const GroupLanes& lanes) {
  return rowMemory(plan.rows, field, plan.rowTwiddleSets(field), lanes.points);
}

std::string rowPartText(const Plan& plan, u32 index, const GroupLanes& lanes, const DeviceProfile& device) {
  const Part part = plan.parts()[index];
  const Pass& pass = plan.rows;
  const RowTwiddles twiddles = rowTwiddles(pass);
  const u32 sets = plan.rowTwiddleSets(part.field);
  const u32 order = 2 * pass.inner;
  return partText(part) + defineStages(pass, lanes, twiddles, rowMemoryOf(plan, part.field, lanes)) +
         define({{"PLANE_START", planeStart(plan, index)},
                 {"GROUPS", plan.rowGroups(part.field)},
                 {"PREFETCH_PAIRS", prefetchPairs(plan, part.field, device)},
                 {"SHIFT", plan.middleShift(part.field)},
                 {"TWIDDLE_SETS", sets},
                 {"BACKWARD_TWIDDLES", (sets - 1) * twiddles.count}}) +
         defineTable("HALF_ROOTS", part, tabulate(part, order, firstRoots(order))) +
         include({"cl/fft/stage.cl", "cl/fft/stages.cl", "cl/pass/layout.cl", "cl/pass/row_twiddles.cl",
                  "cl/pass/rows.cl"});
}

}  // namespace

MailShape mailShape(const Plan& plan, const DeviceProfile& device, Serving serving) {
  return serving == Serving::one ? mailShape(plan, device) : MailShape{.boxes = plan.tiles()};
}

u32 paddedStepsBytes(const Plan& plan) {
  const u32 factorBytes = elemBytes(plan.type());
  return static_cast<u32>(ceilDiv(CarryLayout(plan.columns).stepsBytes, factorBytes)) * factorBytes;
}

u32 columnLocalBytes(const Plan& plan, const GroupLanes& lanes, Serving serving) {
  return columnMemory(plan.columns, lanes.points).bytes + (serving == Serving::tests ? paddedStepsBytes(plan) : 0);
}

Source columnSource(const Plan& plan, const GroupLanes& lanes, CarryShape carry, const DeviceProfile& device,
                    Wanted wanted, Serving serving) {
  // A poll takes a trip to the cache on a GPU, which so gives up long before a display's watchdog. A CPU polls in
  // nanoseconds, and may have put the sender to sleep.
  const u32 patience = device.gpu ? 1U << 17 : 1U << 30;
  const MailShape mail = mailShape(plan, device, serving);
  const Pass& pass = plan.columns;
  const LocalMemory memory = columnMemory(pass, lanes.points);
  const bool ownExponents = serving == Serving::tests;
  Source source{elementText(plan.type(), plan.parts(), plan.points(), carry.longWords) +
                    defineLayout(plan, pass.sequences) + defineStages(pass, lanes, columnTwiddles(pass), memory) +
                    defineWanted(columnKernels, wanted) + defineBatch(plan, serving) +
                    defineCarryStructures(CarryLayout(pass)) +
                    define({{"HEIGHT", plan.height()},
                            {"TILES", plan.tiles()},
                            {"LOCAL_BYTES", columnLocalBytes(plan, lanes, serving)},
                            {"OWN_EXPONENTS", ownExponents},
                            {"STEPS_FACTORS", ownExponents ? paddedStepsBytes(plan) / elemBytes(plan.type()) : 0},
                            {"BACKWARD_TWIDDLES", 0},
                            {"SPREAD", carry.spread},
                            {"PATIENCE", patience},
                            {"SHARING", traitsOf(plan.type()).carriesSharing},
                            {"CHAINS", mail.chains},
                            {"BOXES", mail.boxes}}),
                {"cl/fft/stage.cl", "cl/fft/stages.cl", "cl/pass/layout.cl", "cl/pass/carry.cl", "cl/pass/mail.cl",
                 "cl/pass/tile.cl", "cl/pass/batch.cl", "cl/pass/columns.cl"},
                pass.registers};
  if (!ownExponents) source.files.emplace_back("cl/pass/word_columns.cl");
  return source;
}

u32 rowLocalBytes(const Plan& plan, PartRange parts, std::span<const GroupLanes> lanes) {
  u32 most = 0;
  for (u32 i = parts.first; i < parts.end; ++i)
    most = std::max(most, rowMemoryOf(plan, fieldsOf(plan.type())[i], lanes[i]).bytes);
  return most;
}

Source rowSource(const Plan& plan, PartRange parts, std::span<const GroupLanes> lanes, const DeviceProfile& device,
                 Wanted wanted, Serving serving) {
  const Pass& pass = plan.rows;
  const RowTwiddles twiddles = rowTwiddles(pass);
  std::string text = portText(fieldsOf(plan.type()).front()) + defineLayout(plan, plan.rowColumns()) +
                     defineParts(parts.end - parts.first) +
                     define({{"FOLLOWS_SIBLING", plan.middle == 1 && parts.first > 0},
                             {"PRECEDES_SIBLING", plan.middle == 1 && parts.end < lanes.size()},
                             {"LOCAL_BYTES", rowLocalBytes(plan, parts, lanes)},
                             {"LENGTH", pass.length()},
                             {"CUTS", plan.middle},
                             {"PAIRS", plan.pairs()},
                             {"IRREGULAR_EVERY", plan.pairsPerPoint()},
                             {"MID_RADIX", pass.mid},
                             {"SECOND_MID_RADIX", pass.secondMid > 1 ? pass.secondMid : 0},
                             {"MID_TWIDDLES", twiddles.midBlock},
                             {"SECOND_MID_TWIDDLES", twiddles.secondMidBlock},
                             {"INNER_ROTATIONS", twiddles.innerRotations},
                             {"INNER_ROOTS", twiddles.innerRoots},
                             {"OWN_FACTORS", twiddles.ownFactors},
                             {"COMMON_FACTORS", twiddles.commonFactors()}});
  const std::string sums = serving == Serving::one ? "" : include({"cl/pass/row_sums.cl"});
  for (u32 part = parts.first; part < parts.end; ++part)
    text += scopedToPart(rowPartText(plan, part, lanes[part], device) + sums, part - parts.first);
  if (serving == Serving::one)
    return {text + defineWanted(rowKernels, wanted), {"cl/pass/row_job.cl", "cl/pass/row_kernels.cl"}, pass.registers};
  return {text + defineWanted(sumKernels, wanted) + defineBatch(plan, serving) +
              define({{"SUMS", serving == Serving::lanes}, {"SIZE_Operands", sizeof(BatchOperands)}}),
          {"cl/pass/row_job.cl", "cl/pass/batch.cl", "cl/pass/sum_kernels.cl"},
          wanted == Wanted::first ? pass.registers : productRegisters(pass, device)};
}

Source middleSource(const Plan& plan, u32 part, const DeviceProfile& device) {
  const Part own = plan.parts()[part];
  const u64 bandBytes = u64{own.traits().bytes()} * plan.points() / plan.bands();
  const bool capped = own.field == Field::m61 && device.capsRegisters;
  const u32 cap = plan.middle > 18 ? 168 : std::has_single_bit(plan.middle) ? 96 : 128;
  return {portText(own.field) + partText(own) + defineLayout(plan, plan.columns.sequences) +
              define({{"GROUP_SIZE", middleGroupSize},
                      {"GROUPS", plan.middleGroups()},
                      {"LOCAL_BYTES", plan.middleLocalBytes(own.field)},
                      {"PLANE_START", planeStart(plan, part)},
                      {"HEIGHT", plan.height()},
                      {"MIDDLE", plan.middle},
                      {"SHIFT", plan.middleShift(own.field)},
                      {"PREFETCH_BANDS", device.cacheBytes / 6 / bandBytes},
                      {"ROW_COLUMNS", plan.rowColumns()},
                      {"ODD_MIDDLE", plan.middleTwiddleSets(own.field) - 1},
                      {"LENGTH", plan.rows.length()}}),
          {"cl/pass/layout.cl", "cl/pass/middle.cl"},
          capped ? cap : 0};
}

Source wordSource(NumberType type) {
  return {defineWord(traitsOf(type).wordBytes()) + define({{"GROUP_SIZE", plainGroupSize},
                                                           {"CHUNK_LIMBS", chunkLimbs},
                                                           {"SIZE_WordLayout", sizeof(WordLayout)}}),
          {"cl/port/intrinsics.cl", "cl/pass/words.cl"}};
}

}  // namespace nightjar
