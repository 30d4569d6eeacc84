// Stage 2 of ECM on P-1's plan of pairs. mDQ = +-jQ modulo a factor if the order of Q is mD - j or mD + j, so one
// product by x(mDQ) - x(jQ) tests both.
//
// That needs the points without their denominators, and a device cannot invert. So they are brought to a common
// denominator instead: a group of new points takes four products each, and every baby one more.
#pragma once

#include "algo/ecm/legs.h"
#include "algo/ecm/stage.h"
#include "math/ecm/costs.h"

namespace nightjar {

class EcmStage2 : public EcmStage {
 public:
  // `legs` must be for the same bounds and shape, and outlive the stage.
  EcmStage2(BatchEngine& engine, EcmBatch& batch, Bounds bounds, const EcmShape& shape, Legs& legs);

  bool step() override;
  bool isOver() const override { return batch_.isTested(bounds_); }
  void fetch() override;

 private:
  // Goes through equally spaced multiples of Q.
  struct Walk {
    Point here, next, stride;
    u64 index = 0;  // j or m of `here`
  };

  void moveOn();
  void stepToBabies();
  bool takeLeg();
  void stepInLeg(const PairedPlan& plan);
  void gatherGiant(const PairedPlan& plan);
  void test(const PairedPlan& plan, const PairedProduct& pair);
  std::vector<Value> toCommonDenominator();

  Bounds bounds_;
  EcmShape shape_;
  Legs& legs_;
  std::vector<u32> offsets_;
  u64 firstSteps_;
  double stepsPerProduct_;

  Point q_;  // until the babies are made
  Walk walk_;
  std::vector<Point> group_;  // on their own denominators still
  Value denominator_;
  std::vector<Value> babies_, giants_;
  Value product_, otherProduct_;  // they take turns, so that no product waits for the last

  std::shared_future<Leg> leg_;
  bool inLeg_ = false;
  std::size_t gathered_ = 0;  // pairs before this have their giants, if only in the group
  std::size_t tested_ = 0;
};

}  // namespace nightjar
