#include "algo/ecm/ecm.h"

#include <algorithm>
#include <random>

#include "algo/ecm/stage1.h"
#include "algo/ecm/stage2.h"
#include "math/pm1/factors.h"

namespace nightjar {
namespace {

constexpr u64 longestProgram = 1 << 15;
constexpr std::size_t mostBeingExamined = 2;

// Every batch draws its own, from the system's entropy, so not even a copied folder repeats a new curve. Below 2^53 a
// sigma survives programs that read it as a double.
u64 randomSigma() {
  std::random_device entropy;
  return std::uniform_int_distribution<u64>(u64{1} << 32, (u64{1} << 53) - (u64{1} << 32))(entropy);
}

}  // namespace

EcmState ecmStateOf(const Snapshot& state) {
  EcmState read{.counted = state.counter("counted")};
  for (u64 i = 0; i < state.counter("batches"); ++i) read.batches.push_back(EcmBatch::readFrom(state, i));
  return read;
}

Ecm::Ecm(const EcmOrder& order, const EcmPlan& plan, EcmMeans means, const Snapshot* from)
    : order_(order),
      plan_(plan),
      means_(std::move(means)),
      legs_(order.bounds, plan.shape.pairs()),
      words_(plan.words) {
  if (from == nullptr) return;
  EcmState state = ecmStateOf(*from);
  counted_ = state.counted;
  for (EcmBatch& batch : state.batches) {
    if (batch.isTested(order.bounds)) {
      tested_.push_back({std::make_shared<EcmBatch>(std::move(batch))});
    } else {
      open_.push_back(std::move(batch));
    }
  }
}

Progress Ecm::progress() const {
  const u64 perCurve = nominalProducts(order_.bounds);
  u64 done = wholeCurves() * perCurve;
  for (const EcmBatch& batch : open_) done += batch.size() * std::min(batch.steps, perCurve - 1);
  return {done, isOver() ? done : std::max(order_.curves, begunCurves()) * perCurve};
}

void Ecm::advance(u64 steps) {
  if (isOver() || !keepUpWithExamining()) return;
  if (!stage_) beginStage();
  stage_->run(std::min(ceilDiv(steps, open_.front().size()), longestProgram));
  if (stage_->isOver()) endStage();
}

Check Ecm::check(const Hurry& /*hurry*/) {
  if (stage_) fetch();
  if (faulty_) return {};
  Snapshot state{.position = progress().done, .counters = {{"b2", order_.bounds.b2}, {"counted", counted_}}};
  u64 batches = 0;
  for (const Tested& tested : tested_) tested.batch->writeTo(state, batches++);
  for (const EcmBatch& batch : open_) batch.writeTo(state, batches++);
  state.counters["batches"] = batches;
  return {Verdict::verified, std::move(state)};
}

Health Ecm::health() { return std::exchange(health_, {}).worst(stage_ ? stage_->recorder().health() : Health{}); }

u64 Ecm::wholeCurves() const {
  u64 curves = counted_;
  for (const Tested& tested : tested_) curves += tested.batch->size();
  return curves;
}

u64 Ecm::begunCurves() const {
  u64 curves = wholeCurves();
  for (const EcmBatch& batch : open_) curves += batch.size();
  return curves;
}

// Returns whether the device should go on.
bool Ecm::keepUpWithExamining() {
  for (Tested& tested : tested_) {
    if (tested.examined.valid()) continue;
    tested.examined = means_.background.run([order = order_, batch = tested.batch] { return examine(order, *batch); });
  }
  while (!tested_.empty()) {
    const bool behind = tested_.size() > mostBeingExamined;
    Tested& oldest = tested_.front();
    if (oldest.examined.wait_for(std::chrono::milliseconds(behind ? 100 : 0)) != std::future_status::ready)
      return !behind;
    const Examined examined = oldest.examined.get();
    if (!examined.finds.empty()) {
      found_ = true;
      stage_.reset();  // so that no fault in a later batch can lead back to before the find
      open_.clear();
      return false;
    }
    means_.onExamined(*oldest.batch, examined);
    counted_ += oldest.batch->size();
    tested_.pop_front();
  }
  return true;
}

void Ecm::beginStage() {
  if (open_.empty()) {
    const u64 begun = begunCurves();
    const u64 sigma = order_.sigma ? *order_.sigma + begun : randomSigma();
    open_.push_back(EcmBatch::fresh(order_.exponent, sigma, plan_.curvesToTake(order_.curves - begun)));
  }
  if (const u32 curves = plan_.curvesToTake(open_.front().size()); curves < open_.front().size()) {
    EcmBatch rest = open_.front().cutAfter(curves);
    open_.insert(open_.begin() + 1, std::move(rest));
  }
  EcmBatch& batch = open_.front();
  if (stage() == 1) {
    useEngine({EcmStage1::registers, batch.size() + 1});
    stage_ = std::make_unique<EcmStage1>(*engine_, batch, order_.bounds.b1);
  } else {
    useEngine({plan_.shape.registers(), batch.size() + 1});
    stage_ = std::make_unique<EcmStage2>(*engine_, batch, order_.bounds, plan_.shape, legs_);
  }
}

void Ecm::useEngine(const BatchNeeds& needs) {
  if (engine_ && engine_->lanes() == needs.lanes && registers_ == needs.registers) return;
  engine_.reset();
  engine_ = means_.engine(needs);
  registers_ = needs.registers;
  words_ = engine_->words();
}

// A fault ends the job, so that the Runner checks it at once.
void Ecm::endStage() {
  fetch();
  health_ = health();
  faulty_ = faulty_ || !health_.sound();
  stage_.reset();
  if (!open_.front().isTested(order_.bounds)) return;
  tested_.push_back({std::make_shared<EcmBatch>(std::move(open_.front()))});
  open_.pop_front();
}

// A device that has died gives zeros, in the duplicate too.
void Ecm::fetch() {
  stage_->fetch();
  const EcmBatch& batch = open_.front();
  const bool zero = std::ranges::count(batch.x, 0) + std::ranges::count(batch.residues(), 0) != 0;
  if (!stage_->recorder().consistent() || (zero && order_.exponent >= leastExponentNeverAllFound)) faulty_ = true;
}

}  // namespace nightjar
