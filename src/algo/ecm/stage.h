// One stage of one batch, on an engine.
#pragma once

#include "algo/ecm/batch.h"
#include "algo/ecm/curves.h"

namespace nightjar {

class EcmStage {
 public:
  virtual ~EcmStage() = default;

  // Records at most a few hundred products, and keeps the batch's `coverage` and `steps` up to date. Returns false,
  // within a moment, if it has to wait for the CPU.
  virtual bool step() = 0;
  virtual bool isOver() const = 0;

  // Steps until about so many more products are on their way to the engine, or it has to wait.
  void run(u64 products) {
    const u64 end = recorder_.products() + products;
    for (bool going = true; going && !isOver() && recorder_.products() < end;) going = step();
    recorder_.flush();
  }

  // Brings the batch's residues up to date too.
  virtual void fetch() = 0;

  Recorder& recorder() { return recorder_; }

 protected:
  // The engine and the batch must outlive the stage.
  EcmStage(BatchEngine& engine, u32 registers, EcmBatch& batch)
      : batch_(batch), recorder_(engine, registers, batch.size()), curves_(recorder_, batch.firstSigma, batch.size()) {}

  Point loadPoint() { return {recorder_.load(batch_.x), recorder_.load(batch_.z)}; }

  EcmBatch& batch_;
  Recorder recorder_;
  Curves curves_;
};

}  // namespace nightjar
