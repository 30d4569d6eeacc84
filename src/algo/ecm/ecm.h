// All the curves of one line, as one Job: a batch goes through both stages on the device, and the CPU examines it while
// the next one runs. A step is a product of one curve.
//
// No cheap check of a curve is known. The round-off covers all lanes, and each batch runs its first curve twice. A
// fault that escapes both can hide a factor, but cannot invent a factor.
#pragma once

#include <deque>

#include "algo/ecm/finds.h"
#include "algo/ecm/legs.h"
#include "algo/ecm/plan.h"
#include "algo/ecm/stage.h"
#include "base/background.h"

namespace nightjar {

// What a snapshot holds. A curve is either counted or in one batch.
struct EcmState {
  u64 counted = 0;  // curves that have found nothing
  std::vector<EcmBatch> batches;
};

EcmState ecmStateOf(const Snapshot& state);

struct EcmMeans {
  std::function<std::unique_ptr<BatchEngine>(const BatchNeeds&)> engine;
  Background& background;
  std::function<void(const EcmBatch&, const Examined&)> onExamined;  // before the batch's curves are counted
};

// The job is over when all curves are tested, or a batch is seen to have found a factor. That batch and the last ones
// are left in the final snapshot, for the caller to examine.
class Ecm : public Job {
 public:
  Ecm(const EcmOrder& order, const EcmPlan& plan, EcmMeans means, const Snapshot* from);

  Progress progress() const override;
  void advance(u64 steps) override;
  Check check(const Hurry& hurry) override;
  Health health() override;
  u32 words() const override { return words_; }

  // For progress lines.
  u64 wholeCurves() const;
  u32 stage() const { return !open_.empty() && open_.front().coverage.done >= order_.bounds.b1 ? 2 : 1; }

 private:
  struct Tested {
    std::shared_ptr<const EcmBatch> batch;
    std::future<Examined> examined;  // not valid until the device has other work
  };

  u64 begunCurves() const;
  bool isOver() const { return found_ || faulty_ || (open_.empty() && begunCurves() >= order_.curves); }
  bool keepUpWithExamining();
  void beginStage();
  void useEngine(const BatchNeeds& needs);
  void endStage();
  void fetch();

  EcmOrder order_;
  EcmPlan plan_;
  EcmMeans means_;
  Legs legs_;

  u64 counted_ = 0;
  std::deque<Tested> tested_;
  std::deque<EcmBatch> open_;  // the first is at work, and others are left from a run with more lanes
  bool found_ = false;
  bool faulty_ = false;

  std::unique_ptr<BatchEngine> engine_;
  u32 registers_ = 0;
  u32 words_;
  Health health_;  // of stages that have ended
  std::unique_ptr<EcmStage> stage_;
};

}  // namespace nightjar
