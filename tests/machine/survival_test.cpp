// Two real devices with two workers each, under kills, while one of the devices dies again and again.
#include <gtest/gtest.h>

#include <random>

#include "ibdwt/tune/card.h"
#include "support/child.h"
#include "support/job_folder.h"
#include "support/known_jobs.h"

namespace nightjar {
namespace {

// Once the card's launches are used up, every session on it fails, old and new.
class MortalDevice : public ForwardingDevice {
 public:
  MortalDevice(std::unique_ptr<Device> real, std::atomic<i64>& launchesLeft)
      : real_(std::move(real)), launchesLeft_(launchesLeft) {
    forwardTo(*real_);
  }

  void enqueue(Kernel& kernel, u32 groups, std::span<const Argument> arguments) override {
    --launchesLeft_;
    requireAlive();
    real_->enqueue(kernel, groups, arguments);
  }

  // This is what tells a dead card from a plan that it refuses.
  void finish() override {
    real_->finish();
    requireAlive();
  }

 private:
  void requireAlive() const {
    if (launchesLeft_ < 0) throw Error(Status::hardware, "the card has fallen off the bus");
  }

  std::unique_ptr<Device> real_;
  std::atomic<i64>& launchesLeft_;
};

CardSlot mortalCard(u32 index, const fs::path& cache, std::atomic<i64>& launchesLeft) {
  const auto open = [=, &launchesLeft](Log& log, const Stop& stop, const RunAlone& alone) {
    const u32 last = static_cast<u32>(listDevices().size()) - 1;
    Route route = findDevice({.index = std::min(index, last), .cacheDirectory = cache}).routes.front();
    route.open = [real = route.open, &launchesLeft] { return std::make_unique<MortalDevice>(real(), launchesLeft); };
    const auto card =
        std::make_shared<Card>(FoundDevice{{route}}, CardOptions{.wishes = {.fft = "1K"}, .alone = alone}, log, stop);
    return Session{card, &card->device()};
  };
  return {index, "mortal", false, open};
}

// The arguments are the folder, the kernel cache, and the launches that device 0 lives for.
const Role machine("machine", [](const Arguments& arguments) {
  FileLog log(fs::path(arguments[0]) / "child.log");
  std::atomic<i64> few = std::stoll(arguments[2]);
  std::atomic<i64> plenty = i64{1} << 60;
  const Options options{.dir = arguments[0], .workers = 2, .proofPower = 3};
  return static_cast<int>(
      workOnCards(options, {mortalCard(0, arguments[1], few), mortalCard(1, arguments[1], plenty)}, Stop(), log));
});

}  // namespace

TEST(MachineSurvival, KillsAndADyingCardLoseAndDoubleNothing) {
  const int wanted = std::stoi(environmentVariable("NIGHTJAR_KILLS").value_or("4"));
  const ScratchFolder cache;
  std::vector<KnownJob> jobs = {{"PRP=10007", 10007, "res64", prpRes64(10007)},
                                {"Test=10009", 10009, "res64", llRes64(10009)},
                                {"Pminus1=1,2,10639,-1,433,587", 10639, "factors", {"427251792503"}},
                                prpJob(),
                                llJob(),
                                certJob(),
                                stage1Job(),
                                stage2Job()};
  std::mt19937 random(18);
  int deaths = 0;
  for (int kills = 0; (kills < wanted || deaths == 0) && !HasFailure();) {
    JobFolder folder;
    assign(folder, jobs);
    const auto lines = [&] { return std::ranges::count(folder.text("child.log"), '\n'); };
    for (bool killed = true; killed;) {
      // A kill follows a random line of the log, so that it finds the run at work however fast the machine is.
      const auto fatalLine = lines() + 4 + static_cast<int>(random() % 30);
      const u64 life = random() % (random() % 2 == 0 ? 2000 : 50'000);
      Child child = machine.start({folder.path().string(), cache.path().string(), std::to_string(life)},
                                  {.environment = {{"POCL_DEVICES", "pthread pthread"}}});
      if (kills < wanted) {
        child.waitUntil([&] { return lines() >= fatalLine; });
        child.kill();
      }
      const int status = child.wait();
      killed = status == Child::killed;
      kills += killed ? 1 : 0;
      ASSERT_TRUE(killed || status == 0 || status == static_cast<int>(Status::hardware))
          << status << folder.text("child.log");
    }
    expectEachResultOnce(folder, jobs);
    const std::string text = folder.text("child.log");
    EXPECT_EQ(text.find("damaged"), std::string::npos) << text;
    deaths += text.find("device 0 is dropped") != std::string::npos ? 1 : 0;
    std::ranges::shuffle(jobs, random);
  }
}

}  // namespace nightjar
