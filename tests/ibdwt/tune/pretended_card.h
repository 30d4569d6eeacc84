// Cards for the tests of this folder, put together from back ends that are real, tampered with, or mocks.
#pragma once

#include <gmock/gmock.h>

#include "base/scratch_folder.h"
#include "ibdwt/tune/card.h"
#include "support/devices/mock_driver.h"
#include "support/devices/tampered_device.h"
#include "support/reference.h"

namespace nightjar {

constexpr u32 smallExponent = 10007;

struct LoggedLines : Log {
  void write(std::string_view line) override { lines.emplace_back(line); }
  auto count(std::string_view part) const {
    return std::ranges::count_if(lines, [&](const std::string& line) { return line.find(part) != std::string::npos; });
  }
  std::vector<std::string> lines;
};

class PretendedCard : public testing::Test {
 protected:
  static constexpr u64 memoryBytes = 64 * mebibyte;  // too little for the rates to be measured

  void SetUp() override {
    mock = {};
    mock.capabilities = {.name = "Mock",
                         .driver = "Mock 1",
                         .gpu = true,
                         .fp64 = true,
                         .maxGroupSize = 256,
                         .localBytes = 32 << 10,
                         .memoryBytes = memoryBytes,
                         .maxAllocationBytes = memoryBytes};
  }

  // All that it computes is zero.
  static Route mockRoute() {
    return {mock.capabilities, [] {
              mock.failed = false;
              return manage(std::make_unique<MockDriver>(mock), {}, std::chrono::milliseconds(mock.hung ? 1 : 60'000));
            }};
  }

  // The real kernels on the real device, which passes for a GPU.
  static Route realRoute(const std::function<void(TamperedDevice&)>& tamper = [](TamperedDevice&) {}) {
    const auto open = [=] {
      auto device = std::make_unique<TamperedDevice>(memoryBytes);
      tamper(*device);
      return device;
    };
    return {open()->capabilities(), open};
  }

  // A new start of the program, with an empty log.
  Card start(std::vector<Route> routes, CardOptions options = {}) {
    log.lines.clear();
    options.tuningFile = folder / "tuning.json";
    return {{.routes = std::move(routes), .otherBackend = "another back end", .obstacles = "A piece is missing"},
            options,
            log,
            stop};
  }

  ExperienceFile experienceOf(const Route& route) { return {folder / "tuning.json", route.capabilities, log}; }

  static void expectSquaresRightly(Card& card, const Needs& needs = {}) {
    const auto engine = card.create(smallExponent, needs, {});
    engine->write(Reg{0}, 3);
    engine->square(Reg{0}, 30);
    EXPECT_TRUE(engine->read(Reg{0}) == prpTerm(smallExponent, 30));
    EXPECT_TRUE(engine->health().sound());
  }

  static inline MockState mock;  // abandoned objects point to it
  ScratchFolder folder;
  LoggedLines log;
  Stop stop;
};

}  // namespace nightjar
