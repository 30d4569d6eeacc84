// A thousand arithmetic faults in the three kinds of work that have a Gerbicz check.
#include <random>

#include "base/text.h"
#include "gimps/work_line.h"
#include "support/known_jobs.h"
#include "support/task_folder.h"

namespace nightjar {

using ArithmeticFaults = TaskFolder;

TEST_F(ArithmeticFaults, AThousandAreAllCaughtAndRecoveredFrom) {
  options.proofPower = 0;
  writeCertStart(folder.path());
  std::mt19937_64 random(5);
  for (const auto& [job, rounds] : {std::pair{prpJob(), 334}, {certJob(), 333}, {stage1Job(), 333}}) {
    const Task task = parseWorkLine(job.line).task.value_or(Task{});
    const auto attempt = [&, &job = job](const Faults& faults) {
      engines.faults = faults;
      removePath(folder / std::to_string(job.exponent));
      return nlohmann::json::parse(resultJson(run(task).results.at(0), {})).at(job.key);
    };
    ASSERT_EQ(attempt({}), job.value);
    const Faults clean = engines.faults;

    for (int round = 0; round < rounds; ++round) {
      Faults faults{.bit = static_cast<u32>(random())};
      const u64 kind = random() % 8;
      if (kind == 0) faults.flipAtRead = random() % clean.reads;
      if (kind == 1) faults.zeroAtRead = random() % clean.reads;
      if (kind == 2) faults.zeroAtProduct = random() % clean.products;
      if (kind > 2) faults.flipAtProduct = random() % clean.products;
      ASSERT_EQ(attempt(faults), job.value) << job.line << ", round " << round;
    }
  }
  const std::string text = logged.text();
  const auto isError = [](std::string_view line) { return line.find(" EE ") != std::string_view::npos; };
  EXPECT_EQ(std::ranges::count_if(splitLines(text), isError), 1000);
}

}  // namespace nightjar
