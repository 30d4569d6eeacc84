// Picks the method, D and number of buffers for stage 2: the cheapest by a cost model, among those that fit.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>

#include "algo/pm1/stage2_paired.h"
#include "algo/pm1/stage2_poly.h"

namespace nightjar {

struct Stage2Plan {
  std::variant<PairedShape, PolyShape> shape;
  Needs needs;
  double cost = 0;  // in squarings of stage 1

  std::unique_ptr<Job> start(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from) const;
};

struct Stage2Wishes {
  bool paired = true;
  bool poly = true;
  u32 d = 0;  // 0 for any. With 30030, pairs are not extended.

  // Why the wanted methods cannot use this D, in words that can follow its value.
  std::optional<std::string> problem() const;
};

class Stage2Planner {
 public:
  // Throws an Error with Status::usage for wishes that have a problem().
  Stage2Planner(EngineSource& engines, u32 exponent, Stage2Wishes wishes, Caution caution = {});

  // Empty if not even the smallest plan fits.
  std::optional<Stage2Plan> best(const Coverage& coverage, u64 b2);

  Estimate smallest();

  // After an allocation for this plan has failed: later plans are smaller.
  void shrinkBelow(const Stage2Plan& failed);

  double secondsPerSquaring() { return room({}).seconds; }

 private:
  // What is left for spectra beside everything else that a job needs.
  struct Room {
    u32 spectra = 0;
    double seconds = 0;  // a squaring
    bool transforms = false;
  };

  Room room(Needs needs);
  void offerPaired(const Coverage& coverage, u64 b2, std::optional<Stage2Plan>& best);
  void offerPoly(const Coverage& coverage, u64 b2, std::optional<Stage2Plan>& best);

  EngineSource& engines_;
  u32 exponent_;
  Caution caution_;
  std::vector<u32> pairedWheels_, polyWheels_;
  bool extend_;
  u32 mostSpectra_ = ~u32{0};
  std::map<std::pair<u32, double>, Room> rooms_;  // by registers and headroom
};

}  // namespace nightjar
