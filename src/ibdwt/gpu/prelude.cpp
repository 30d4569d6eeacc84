#include "ibdwt/gpu/prelude.h"

#include <fmt/core.h>

#include <bit>
#include <numeric>

#include "ibdwt/plan/shapes.h"

namespace nightjar {

std::string define(std::initializer_list<std::pair<const char*, u32>> constants) {
  std::string text;
  for (const auto& [name, value] : constants) text += fmt::format("#define {} {}\n", name, value);
  return text;
}

namespace {

std::string literal(long double x, long double y) {
  return fmt::format("{{{:a}, {:a}}},", static_cast<double>(x), static_cast<double>(y));
}

std::string literals(NumberType type, const Table& table) {
  std::string text;
  for (std::size_t i = 0; i < table.size(); i += elemParts(type)) {
    text += "{";
    for (const u64 part : std::span(table).subspan(i, elemParts(type))) {
      text += isExact(type) ? fmt::format("{:#x}u,", part) : fmt::format("{:a},", std::bit_cast<double>(part));
    }
    text += "},";
  }
  return text;
}

std::string defineWord(NumberType type) {
  return wordBytes(type) == 8 ? "typedef i64 Word;\n" : "typedef int Word;\n";
}

std::string integerPrelude(NumberType type) {
  std::string text = type == NumberType::m31m61 ? "#define PAIRED(code) code\n#define AND_PAIRED(code) , code\n"
                                                : "#define PAIRED(code)\n#define AND_PAIRED(code)\n";
  return text + defineTable("SEVENTHS", type, seventhFactors(type)) +
         defineTable("NINTHS", type, tabulate(type, 9, firstRoots(5))) +
         defineTable("SIXTEENTHS", type, tabulate(type, 16, firstRoots(4)));
}

std::string fp64Prelude() {
  std::string text = "TABLE double ODD_DFT[4][4][4][2] = {";
  for (u32 radix = 3; radix <= 9; radix += 2) {
    text += "{";
    for (u64 k = 1; k <= radix / 2; ++k) {
      const long double sine = -root(k, radix).imag();
      text += "{";
      for (u64 j = 1; j <= radix / 2; ++j) {
        const Precise w = root(j * k, radix);
        text += literal(w.real(), j == 1 ? sine : -w.imag() / sine);
      }
      text += "},";
    }
    text += "},";
  }
  return text + "};\n";
}

std::string defineStage(const char* name, u32 radix, u32 sequences, const StageSchedule& stage, u32 twiddles) {
  return fmt::format("#define {0}_RADIX {1}\n#define {0} stage({1}, {2}, {3}, {4}, {5})\n", name, radix, sequences,
                     stage.lanes.size(), stage.stride, twiddles);
}

std::string defineLayout(const Plan& plan, u32 columns) {
  return define({{"WIDTH", plan.width()},
                 {"COLUMNS", columns},
                 {"TILE_PAIRS", plan.tilePairs},
                 {"KEEP", plan.keep},
                 {"SHIFT", plan.middleShift()}});
}

std::string definePass(const Pass& pass, const Schedule& schedule, u32 outerTwiddles, u32 midTwiddles) {
  return define({{"GROUP_SIZE", pass.groupSize()},
                 {"TEAM", schedule.team},
                 {"VALUES", pass.values()},
                 {"LOCAL_ELEMS", schedule.points},
                 {"WHOLE_EXCHANGE", u32{pass.whole}},
                 {"SEQUENCE_STRIDE", schedule.sequenceStride}}) +
         defineStage("OUTER", pass.outer, 1, schedule.outer, outerTwiddles) +
         defineStage("MID", pass.mid, pass.midSequences(), schedule.mid, midTwiddles) +
         defineStage("INNER", pass.inner, pass.sequences, schedule.inner, pass.innerThreads());
}

}  // namespace

std::string defineTable(const char* name, NumberType type, const Table& table) {
  return fmt::format("TABLE {} {}[][{}] = {{{}}};\n", isExact(type) ? "u64" : "double", name, elemParts(type),
                     literals(type, table));
}

Source transformSource(NumberType type, u32 piece, const std::string& prelude, const std::vector<std::string>& files) {
  Source source{prelude + define({{"BLOCK", std::gcd(piece, 16U)}}) + defineWord(type) +
                    (isExact(type) ? integerPrelude(type) : fp64Prelude()),
                {"cl/ring/fp64.cl"}};
  if (isExact(type)) {
    source.files = {"cl/port/integer.cl",  "cl/ring/m61.cl",     "cl/ring/gaussian.cl",   "cl/ring/m31.cl",
                    "cl/ring/gaussian.cl", "cl/ring/integer.cl", "cl/ring/integer_odd.cl"};
  }
  source.files.insert(source.files.end(),
                      {"cl/port/memory.cl", "cl/port/intrinsics.cl", "cl/port/team.cl", "cl/fft/radix.cl"});
  if (isExact(type)) source.files.emplace_back("cl/fft/calls.cl");
  source.files.insert(source.files.end(), files.begin(), files.end());
  return source;
}

Source columnSource(const Plan& plan, const Schedule& schedule, CarryShape carry, const DeviceProfile& device,
                    u32 wanted) {
  // A poll takes a trip to the cache on a GPU and nanoseconds on a CPU: either way, a few seconds of waiting.
  const u32 patience = device.gpu ? 1U << 22 : 1U << 30;
  const MailShape mail = mailShape(plan, device);
  Source source = transformSource(
      plan.type(), plan.rows.points(),
      defineLayout(plan, plan.columns.sequences) +
          definePass(plan.columns, schedule, plan.pairsPerPoint() + 1, plan.columns.inner) +
          define({{"TILES", plan.tiles()},
                  {"WANTED", wanted},
                  {"SPREAD", carry.spread},
                  {"LONG_WORDS", u32{carry.longWords}},
                  {"PATIENCE", patience},
                  {"DIRECT", directPowers(plan.columns)},
                  {"TABULATED", tabulatedPowers(plan.columns)},
                  {"SHARING", carriesSharing(plan.type())},
                  {"CHAINS", mail.chains},
                  {"BOXES", mail.boxes}}),
      {isExact(plan.type()) ? "cl/ring/integer_weights.cl" : "cl/ring/fp64_weights.cl", "cl/fft/stage.cl",
       "cl/pass/layout.cl", "cl/pass/carry.cl", "cl/pass/mail.cl", "cl/pass/column_stages.cl", "cl/pass/columns.cl"});
  source.maxRegisters = plan.columns.registers;
  return source;
}

Source rowSource(const Plan& plan, const Schedule& schedule, const DeviceProfile& device, u32 wanted) {
  const u32 order = 2 * plan.rows.inner;
  Source source =
      transformSource(plan.type(), plan.rows.points(),
                      defineLayout(plan, plan.rowColumns()) + definePass(plan.rows, schedule, 1, plan.rows.outer) +
                          define({{"WANTED", wanted},
                                  {"GROUPS", plan.rowGroups()},
                                  {"PAIRS", plan.pairs()},
                                  {"AHEAD", pairsAhead(plan, device)},
                                  {"REGULAR_GROUPS", plan.regularRowGroups()},
                                  {"IRREGULAR_EVERY", plan.pairsPerPoint()},
                                  {"TWIDDLE_SETS", twiddleSets(plan)}}) +
                          defineTable("HALF_ROOTS", plan.type(), tabulate(plan.type(), order, firstRoots(order))),
                      {"cl/fft/stage.cl", "cl/pass/layout.cl", "cl/pass/row_twiddles.cl", "cl/pass/rows.cl"});
  source.maxRegisters = plan.rows.registers;
  return source;
}

Source middleSource(const Plan& plan, const DeviceProfile& device) {
  const u64 bandBytes = plan.arrayBytes() / plan.bands();
  Source source = transformSource(plan.type(), plan.rows.points(),
                                  defineLayout(plan, plan.columns.sequences) +
                                      define({{"GROUP_SIZE", middleGroupSize},
                                              {"HEIGHT", plan.height()},
                                              {"MIDDLE", plan.middle},
                                              {"AHEAD", static_cast<u32>(device.cacheBytes / 6 / bandBytes)},
                                              {"ROW_COLUMNS", plan.rowColumns()},
                                              {"ODD_MIDDLE", middleTwiddleSets(plan) - 1},
                                              {"LENGTH", plan.rows.length()}}),
                                  {"cl/pass/layout.cl", "cl/pass/middle.cl"});
  if (isExact(plan.type()) && device.capsRegisters)
    source.maxRegisters = plan.middle > 18 ? 168 : std::has_single_bit(plan.middle) ? 96 : 128;
  return source;
}

Source wordSource(NumberType type) {
  return {defineWord(type) + define({{"GROUP_SIZE", plainGroupSize}, {"CHUNK_LIMBS", chunkLimbs}}),
          {"cl/port/intrinsics.cl", "cl/pass/words.cl"}};
}

}  // namespace nightjar
