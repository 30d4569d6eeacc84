#include "ibdwt/gpu/stage_source.h"

#include <fmt/core.h>

#include <cstddef>

#include "ibdwt/gpu/health_flags.h"
#include "ibdwt/gpu/source_text.h"
#include "ibdwt/tables/weights.h"

namespace nightjar {

std::string defineByDepth(const char* name, const Pass& pass, const std::function<u32(u32 depth)>& atDepth) {
  std::string text = fmt::format("#undef {0}\n#define {0} ", name);
  for (u32 depth = 0; depth < maxStages; ++depth)
    text += fmt::format("{}{}", depth < pass.stages() ? atDepth(depth) : 1, depth + 1 < maxStages ? ", " : "\n");
  return text;
}

std::string defineStages(const Pass& pass, const GroupLanes& group, const StageTwiddles& twiddles, LocalMemory memory) {
  const u32 lastExchange = pass.rows ? pass.stages() - 2 : 0;
  return define({{"GROUP_SIZE", pass.groupSize()},
                 {"VALUES", pass.values()},
                 {"STAGES", pass.stages()},
                 {"OUTER_RADIX", pass.outer},
                 {"INNER_RADIX", pass.inner},
                 {"EXCHANGE_SLICES", memory.exchangeSlices},
                 {"WHOLE_EXCHANGE", pass.whole},
                 {"SEQUENCE_STRIDE", group.sequenceStride},
                 {"TWIDDLES", twiddles.count},
                 {"DIRECT_POWERS", twiddles.directPowers}}) +
         defineByDepth("RADICES", pass, [&](u32 depth) { return pass.radixAt(depth); }) +
         defineByDepth("SEQUENCES", pass, [&](u32 depth) { return pass.sequencesAt(depth); }) +
         defineByDepth("THREADS", pass, [&](u32 depth) { return pass.threadsAt(depth); }) +
         defineByDepth("STRIDES", pass, [&](u32 depth) { return group.stages[depth].stride; }) +
         defineByDepth("TWIDDLE_STARTS", pass, [&](u32 depth) { return twiddles.starts.at(depth); }) +
         defineByDepth("TWIDDLE_STEPS", pass, [&](u32 depth) { return twiddles.steps.at(depth); }) +
         defineByDepth("SYNC_WIDTHS", pass, [&](u32 depth) {
           return group.lastExchangeInWaves && depth == lastExchange ? 32 : pass.groupSize();
         });
}

std::string defineCarryStructures(const CarryLayout& layout) {
  using Affine = Weights::CarryAffine;
  return define({{"SIZE_Position", layout.positionBytes},
                 {"AT_Position_fraction", layout.weightBytes},
                 {"SIZE_Steps", layout.stepsBytes},
                 {"AT_Steps_start", layout.stepWeightsBytes},
                 {"SIZE_Affine", sizeof(Affine)},
                 {"AT_Affine_minusTile", offsetof(Affine, minusTile)},
                 {"AT_Affine_minusRow", offsetof(Affine, minusRow)},
                 {"AT_Affine_minusWord", offsetof(Affine, minusWord)},
                 {"AT_Affine_zero", offsetof(Affine, zero)},
                 {"AT_Affine_subtrahend", offsetof(Affine, subtrahend)},
                 {"SIZE_HealthFlags", sizeof(HealthFlags)},
                 {"AT_HealthFlags_stalled", offsetof(HealthFlags, stalled)},
                 {"LETTERS", layout.letters}});
}

}  // namespace nightjar
