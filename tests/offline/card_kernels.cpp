// Plans an exponent for a real card that is not here, and compiles the kernels with its maker's compiler. Prints a row
// of a table, and fails if a kernel spills or leaves its schedulers too few waves. scripts/offline-kernels runs it.
//
// usage: card_kernels FOLDER all|squaring|two-pass CARD EXPONENT [PLAN]; with no arguments it lists the cards.
#include "base/text.h"
#include "device/forwarding_device.h"
#include "ibdwt/plan/occupancy.h"
#include "ibdwt/tune/tuner.h"
#include "offline/compilers.h"
#include "support/devices/mock_driver.h"
#include "support/devices/real_cards.h"

namespace nightjar {
namespace {

struct AskedKernel {
  Source source;
  std::string name;
  u32 groupSize = 0;
  u32 localBytes = 0;
};

struct NotedKernel : Kernel {
  explicit NotedKernel(AskedKernel what) : asked(std::move(what)) {}
  AskedKernel asked;
};

// Builds and runs nothing, but notes the kernels that are asked for and those that are launched.
class NotingDevice : public ForwardingDevice {
 public:
  explicit NotingDevice(const Capabilities& card) : state_{.capabilities = card} {
    mock_ = manage(std::make_unique<MockDriver>(state_), {}, std::chrono::minutes(1));
    forwardTo(*mock_);
  }

  std::unique_ptr<Program> compile(const Source& source) override { return std::make_unique<Noting>(source, asked); }
  void enqueue(Kernel& kernel, u32 /*groups*/, std::span<const Argument> /*arguments*/) override {
    launched.push_back(static_cast<NotedKernel&>(kernel).asked);
  }

  std::vector<AskedKernel> asked, launched;

 private:
  struct Noting : Program {
    Noting(Source text, std::vector<AskedKernel>& list) : source(std::move(text)), asked(list) {}
    std::unique_ptr<Kernel> kernel(const std::string& name, u32 groupSize, u32 localBytes) override {
      return std::make_unique<NotedKernel>(asked.emplace_back(AskedKernel{source, name, groupSize, localBytes}));
    }
    Source source;
    std::vector<AskedKernel>& asked;
  };

  MockState state_;
  std::unique_ptr<Device> mock_;
};

// Those of one squaring in a run of them, or all that a PRP test builds.
std::vector<AskedKernel> kernelsOf(const DeviceProfile& card, const Plan& plan, u32 exponent, bool all) {
  const Needs needs{.spectra = all ? 1U : 0U};
  NotingDevice device(card);
  GpuEngine engine(device, kernelsFor(device, plan, {exponent}, needs), exponent, needs, true);
  engine.square(Reg{0}, 1);
  device.launched.clear();
  engine.square(Reg{0}, 1);
  return all ? device.asked : device.launched;
}

double wavesOnAScheduler(DeviceProfile card, const AskedKernel& kernel, const CompiledKernel& compiled) {
  card.unit.waveSize = compiled.waveSize;
  card.unit.threadRegisters = card.unit.laneRegisters;  // CDNA's count includes those meant for matrices
  const u32 groups = std::min(groupsWithRegisters(std::max(compiled.registers, 1U), kernel.groupSize, card),
                              groupsWithLocalBytes(kernel.localBytes, card));
  return meanWaves(groups, kernel.groupSize, card);
}

// The card's first choice, or the best with two passes of each number type without FP64.
std::vector<Plan> plansFor(const DeviceProfile& card, u32 exponent, std::string_view mode) {
  if (mode != "two-pass") return {Ladder(card, {}).favourite({exponent}).plan};
  std::vector<Plan> plans;
  for (const RankedPlan& champion : championsOf(Ladder(card, {.fp64 = false}).planners(), {exponent})) {
    if (champion.plan.middle == 1) plans.push_back(champion.plan);
  }
  return plans;
}

bool checkPlan(const fs::path& folder, std::string_view mode, const DeviceProfile& card, u32 exponent,
               const Plan& plan) {
  const u32 mostSpillBytes = mode == "two-pass" ? 0 : 64;
  CompiledKernel worst;
  double waves = card.unit.waves;
  std::string faults;
  for (const AskedKernel& kernel : kernelsOf(card, plan, exponent, mode == "all")) {
    const CompiledKernel compiled = compileOffline(card, kernel.source, folder).at(kernel.name);
    if (compiled.registers == 0) throw BuildFailure("the compiler's report on " + kernel.name + " could not be read");
    const double own = wavesOnAScheduler(card, kernel, compiled);
    worst = {std::max(worst.registers, compiled.registers), std::max(worst.spillBytes, compiled.spillBytes)};
    waves = std::min(waves, own);
    if (compiled.spillBytes > mostSpillBytes || own < fewestWaves)
      faults += fmt::format(" {} ({} registers, {} bytes, {:g} waves)", kernel.name, compiled.registers,
                            compiled.spillBytes, own);
  }
  fmt::print("| {} | {} | `{}` | {} | {} | {:g} |{}\n", card.name, exponent, toText(plan), worst.registers,
             worst.spillBytes, waves, faults.empty() ? "" : " FAILED:" + faults);
  return faults.empty();
}

}  // namespace
}  // namespace nightjar

int main(int argc, char** argv) {
  using namespace nightjar;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) {
    for (const PublishedCard& card : publishedCards) fmt::print("{}\n", card.name);
    return 0;
  }
  try {
    const DeviceProfile card = realCard(words.at(2));
    const u32 exponent = parseNumber<u32>(words.at(3)).value();
    const std::vector<Plan> plans =
        words.size() > 4 ? std::vector{planFromText(words[4]).value()} : plansFor(card, exponent, words[1]);
    bool passed = !plans.empty();
    for (const Plan& plan : plans) passed = checkPlan(words[0], words[1], card, exponent, plan) && passed;
    return passed ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
