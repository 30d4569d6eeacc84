#include "ibdwt/chip/chip_source.h"

#include "ibdwt/chip/chip_tables.h"
#include "ibdwt/chip/instructions.h"
#include "ibdwt/gpu/ring_source.h"
#include "ibdwt/gpu/stage_source.h"

namespace nightjar {
namespace {

// Those of the column, but for the threads: the outer ones hold two butterflies, and all come once for each residue.
std::string defineOwnStages(const ChipPlan& plan, const Seating& seating) {
  const Pass& column = plan.column;
  GroupLanes strides;
  for (const SeatedStage& stage : seating.stages) strides.stages.push_back({stage.stride * plan.residues});
  return defineStages(column, strides, plan.twiddles(), plan.localMemory(seating.points)) +
         define({{"GROUP_SIZE", plan.groupSize()}, {"VALUES", plan.values()}}) +
         defineByDepth("SEQUENCES", column, [](u32 depth) { return depth == 0 ? 2U : 1U; }) +
         defineByDepth("THREADS", column, [&](u32 depth) { return plan.threadsAt(depth); }) +
         defineByDepth("SYNC_WIDTHS", column, [&](u32 /*depth*/) { return plan.groupSize(); });
}

std::string defineInstructions() {
  return define({{"SIZE_Instruction", sizeof(Instruction)},
                 {"LOADS_A", Instruction::loadsA},
                 {"PLUS_B", Instruction::plusB},
                 {"MINUS_B", Instruction::minusB},
                 {"FROM_B", Instruction::fromB},
                 {"SQUARED", Instruction::squared},
                 {"TIMES_C", Instruction::timesC},
                 {"TIMES_SUM", Instruction::timesSum},
                 {"TIMES_DIFFERENCE", Instruction::timesDifference},
                 {"FROM_WORDS", Instruction::fromWords},
                 {"TO_WORDS", Instruction::toWords},
                 {"STORES", Instruction::stores}});
}

}  // namespace

Source chipSource(const ChipPlan& plan, const Seating& seating, CarryShape carry) {
  const ChipTwiddles twiddles = plan.twiddles();
  return {elementText(plan.type(), plan.asMatrix().parts(), plan.spectrumPoints(), carry.longWords) +
              (usesFp64(plan.type()) ? "" : include({"cl/chip/parts.cl"})) + defineOwnStages(plan, seating) +
              defineCarryStructures(CarryLayout(plan.column)) + defineInstructions() +
              define({{"COLUMNS", 1},
                      {"SPREAD", carry.spread},
                      {"LOCAL_BYTES", plan.localMemory(seating.points).bytes},
                      {"BACKWARD_TWIDDLES", (twiddles.sets - 1) * twiddles.setSize},
                      {"HALF_US", twiddles.halfUs},
                      {"TURN_POINTS", twiddles.turnPoints},
                      {"OVER_ODD", twiddles.sets > 1 ? twiddles.count - 1 : 0},
                      {"PITCH", plan.pitch()},
                      {"GROUP_POINTS", plan.residues * plan.points()},
                      {"RUN_STRIDE", plan.column.innerThreads()},
                      {"SIZE_Seat", sizeof(Seat)}}),
          {"cl/fft/stage.cl", "cl/fft/stages.cl", "cl/pass/carry.cl", "cl/chip/operands.cl", "cl/chip/transform.cl",
           "cl/chip/kernel.cl"},
          plan.column.registers};
}

}  // namespace nightjar
