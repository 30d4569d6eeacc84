#include "work/ecm_work.h"

#include <cmath>

#include "algo/ecm/ecm.h"
#include "gimps/gmp_ecm_file.h"

namespace nightjar {
namespace {

// The number of curves is no part of the name, so it can be changed while the line is under way.
std::shared_ptr<CheckpointStore> ecmCheckpoints(const Context& context, const Task& task) {
  constexpr u64 roomForBatches = 2048 * mebibyte;
  const std::string extension = fmt::format("ecm-{}-{}{}", task.b1.value_or(0), task.b2.value_or(0),
                                            task.sigma ? fmt::format("-{}", *task.sigma) : "");
  return std::make_shared<CheckpointStore>(
      context.log,
      CheckpointNames{context.folder(task.exponent), task.exponent, extension, OwlHeader::none, roomForBatches},
      context.options.checkpointsKept);
}

// A file for each batch, so that one which is repeated after a stop replaces its own.
void saveStage1(const fs::path& folder, const EcmOrder& order, u64 firstSigma, const Examined& examined) {
  if (examined.stage1.empty()) return;
  Stage1Curves curves{order.exponent, order.knownFactors, order.bounds.b1, firstSigma, examined.stage1};
  if (examined.stage1Divisor != 1) curves.divisors.push_back(examined.stage1Divisor);
  createFolder(folder);
  replaceFileFrom(folder / fmt::format("M{}-{}-{}.save", order.exponent, order.bounds.b1, firstSigma),
                  [&](const ByteSink& put) { encodeGmpEcmFile(curves, put); });
}

struct LastBatches {
  u64 wholeCurves = 0;  // of the line
  std::map<u64, Examined> byFirstSigma;
};

LastBatches examineLast(const EcmOrder& order, const Snapshot& end) {
  const EcmState state = ecmStateOf(end);
  LastBatches last{.wholeCurves = state.counted};
  std::vector<mpz_class> found;
  for (const EcmBatch& batch : state.batches) {
    if (!batch.isTested(order.bounds)) continue;
    last.wholeCurves += batch.size();
    const Examined& examined = last.byFirstSigma[batch.firstSigma] = examine(order, batch, found);
    for (const EcmFind& find : examined.finds) found.insert(found.end(), find.factors.begin(), find.factors.end());
  }
  return last;
}

// A result has one sigma, so each curve that has a factor of its own gets one. Their curves add up to the line's.
std::vector<Result> ecmResults(Log& log, const EcmOrder& order, u32 words, const LastBatches& last) {
  const EcmResult nothing{
      .b1 = order.bounds.b1, .b2 = order.bounds.b2, .curves = 1, .knownFactors = order.knownFactors};
  std::vector<Result> results;
  for (const auto& [firstSigma, examined] : last.byFirstSigma) {
    for (const EcmFind& find : examined.finds) {
      for (const mpz_class& factor : find.factors) {
        log("{} has the factor {}, from stage {} with sigma {}", order.exponent, factor.get_str(), find.stage,
            find.sigma);
      }
      EcmResult result = nothing;
      std::tie(result.factors, result.stage, result.sigma) = std::tie(find.factors, find.stage, find.sigma);
      results.push_back({order.exponent, words, std::move(result)});
    }
  }
  if (results.empty()) {
    log("{} ECM found no {}factor", order.exponent, order.knownFactors.empty() ? "" : "new ");
    results.push_back({order.exponent, words, nothing});
  }
  std::get<EcmResult>(results.front().details).curves = last.wholeCurves + 1 - results.size();
  return results;
}

class EcmRun {
 public:
  EcmRun(const Context& context, const Task& task)
      : context_(context),
        store_(ecmCheckpoints(context, task)),
        saveFolder_(context.options.dir / context.options.ecmSave),
        order_{.exponent = task.exponent,
               .bounds = {task.b1.value_or(0), task.b2.value_or(0)},
               .curves = task.curves,
               .sigma = task.sigma,
               .knownFactors = task.knownFactors,
               .keepsStage1 = !context.options.ecmSave.empty()} {}

  PendingOutcome run() {
    takeUpCheckpoint();
    logOrder();
    if (order_.keepsStage1) {
      createFolder(saveFolder_);
      requireWritableFolder(saveFolder_);
    }
    const SharedSnapshot end = runCurves();
    auto pending = context_.runner.background().run([order = order_, end] { return examineLast(order, *end); });
    return {pending.share(), [&log = context_.log, order = order_, words = end->words, folder = saveFolder_,
                              files = store_->files()](const LastBatches& last) {
              for (const auto& [firstSigma, examined] : last.byFirstSigma)
                saveStage1(folder, order, firstSigma, examined);
              return Outcome{.results = ecmResults(log, order, words, last), .leftovers = files};
            }};
  }

 private:
  // A job that had ended is opened again if the line now asks for more, or its find has become a known factor.
  void takeUpCheckpoint() {
    const SharedSnapshot newest = store_->newest();
    if (order_.bounds.b2 == 0) order_.bounds.b2 = newest ? newest->counter("b2") : chooseEcmB2(order_.bounds.b1);
    if (!newest || !newest->finished || newest->position >= order_.curves * nominalProducts(order_.bounds)) return;
    Snapshot reopened = *newest;
    reopened.finished = false;
    store_->save(reopened);
  }

  void logOrder() const {
    const u32 digits = digitLevel(order_.bounds.b1);
    const double cover = std::ceil(curvesToCover(digits, order_.bounds));
    context_.log("{} ECM B1={}, B2={}, {} curve{}: {:.1f}% of the {}-digit level, which takes {:.0f}", order_.exponent,
                 order_.bounds.b1, order_.bounds.b2, order_.curves, order_.curves == 1 ? "" : "s",
                 100 * static_cast<double>(order_.curves) / cover, digits, cover);
  }

  // An allocation that fails leads to smaller batches.
  SharedSnapshot runCurves() {
    plan({});
    const double seconds =
        static_cast<double>(order_.curves * nominalProducts(order_.bounds)) * plan_.secondsPerProduct;
    const Phase phase{
        .exponent = order_.exponent,
        .describe = [this](const Pace& pace) { return describe(pace); },
        .store = store_,
        .jobWithEngines = [this](const Caution& caution, const Snapshot* from) { return start(caution, from); },
        .firstCheck = seconds < 60 ? 0 : u64{10'000} * plan_.lanes,
    };
    for (;;) {
      try {
        return context_.runner.run(phase).state;
      } catch (const Error& error) {
        const u32 lanes = std::min(plan_.mostLanes, laneLimit_);
        if (error.status() != Status::memory || lanes <= 2) throw;
        context_.log("{} ECM needs smaller batches: {}", order_.exponent, error.what());
        laneLimit_ = std::max(lanes / 2, 2U);
      }
    }
  }

  void plan(const Caution& caution) {
    plan_ = planEcm(context_.engines, order_, caution, laneLimit_);
    std::string text = fmt::format("{} at once, {}", plan_.curvesToTake(order_.curves),
                                   plan_.words == 0 ? "on the CPU with GMP" : fmt::format("of {} words", plan_.words));
    if (order_.bounds.b2 > order_.bounds.b1)
      text += fmt::format("; stage 2 has D={} and {} registers", plan_.shape.d, plan_.shape.registers());
    if (std::exchange(loggedPlan_, text) != text) context_.log("{} ECM curves: {}", order_.exponent, text);
  }

  std::unique_ptr<Job> start(const Caution& caution, const Snapshot* from) {
    plan(caution);
    EcmMeans means{
        .engine =
            [this, caution](const BatchNeeds& needs) {
              return context_.engines.createBatch(order_.exponent, needs, caution);
            },
        .background = context_.runner.background(),
        .onExamined = [this](const EcmBatch& batch,
                             const Examined& examined) { saveStage1(saveFolder_, order_, batch.firstSigma, examined); },
    };
    auto job = std::make_unique<Ecm>(order_, plan_, std::move(means), from);
    job_ = job.get();
    return job;
  }

  std::string describe(const Pace& pace) const {
    const auto perCurve = static_cast<double>(nominalProducts(order_.bounds));
    const double percent =
        100 * static_cast<double>(pace.progress.done) / perCurve / static_cast<double>(order_.curves);
    const double seconds = pace.secondsPerStep * perCurve;
    return fmt::format("ECM {}/{} curves{}: {:.2f}%, {} a curve", job_->wholeCurves(), order_.curves,
                       pace.progress.done < pace.progress.total ? fmt::format(", stage {}", job_->stage()) : "",
                       percent,
                       seconds < 1 ? fmt::format("{:.2f} ms", 1e3 * seconds) : fmt::format("{:.2f} s", seconds));
  }

  const Context& context_;
  std::shared_ptr<CheckpointStore> store_;
  fs::path saveFolder_;
  EcmOrder order_;
  EcmPlan plan_;
  std::string loggedPlan_;
  u32 laneLimit_ = ~u32{0};
  const Ecm* job_ = nullptr;  // the Runner describes only a job that it still has
};

}  // namespace

PendingOutcome runEcm(const Context& context, const Task& task) { return EcmRun(context, task).run(); }

}  // namespace nightjar
