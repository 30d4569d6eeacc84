// The fused carry under schedules that a GPU seldom makes. Its groups are launched one at a time, in a chosen order.
#include <gtest/gtest.h>

#include "ibdwt/gpu/gpu_engine.h"
#include "ibdwt/plan/shapes.h"
#include "math/mersenne.h"
#include "support/devices/tampered_device.h"

namespace nightjar {
namespace {

class Mail : public testing::Test {
 protected:
  // Runs `schedule` in the place of the first fused carry after a few ordinary ones, which leave old letters behind.
  void interfere(u32 units, MailShape shape, const std::function<void()>& schedule) {
    device_.claimed().gpu = false;
    device_.claimed().computeUnits = units;
    ASSERT_EQ(mailShape(plan_, DeviceProfile(device_.capabilities())).chains, shape.chains);
    ASSERT_EQ(mailShape(plan_, DeviceProfile(device_.capabilities())).boxes, shape.boxes);
    device_.onCompile = [](Source& source) {
      source.prelude += "#undef PATIENCE\n#define PATIENCE 2048\n#define GROUPS_START_IN_ORDER 0\n";
    };
    const TransformKernels kernels(device_, plan_, {}, false);
    GpuEngine engine(device_, kernels, 18 * plan_.words() + 1, {}, true);

    u32 launches = 0;
    device_.onLaunch = [&](const std::string& kernel, u32& groups, std::span<const Argument> arguments) {
      if (kernel != "carryColumns") return;
      arguments_ = arguments;
      tickets_ = groups;
      if (++launches == 3) schedule();
      for (u32 ticket = 0; ticket < groups && launches < 3; ++ticket) ASSERT_TRUE(completes(ticket));
      groups = 0;
    };
    gmp_randclass random(gmp_randinit_default);
    const mpz_class start = random.get_z_bits(engine.exponent());
    engine.write(Reg{0}, start);
    engine.square(Reg{0}, 4);
    ASSERT_EQ(launches, 3);
    right_ = engine.health().sound() && engine.read(Reg{0}) == powerModulo(start, 16, mersenne(engine.exponent()));
  }

  // A group that gives up stands for one that is still waiting, so it leaves no receipt.
  bool completes(u32 ticket) {
    put(tickets, {ticket});
    put(health, {0, 0});
    const auto before = device_.download<u32>(memory(receipts), tickets_);
    device_.relaunch(1, arguments_);
    const bool stalled = device_.download<u32>(memory(health), 2).back() != 0;
    if (stalled) put(receipts, before);
    return !stalled;
  }

  u32 tickets_ = 0;
  bool right_ = false;  // the result, if the schedule let every group complete

 private:
  enum FromTheEnd { health = 5, receipts = 3, tickets = 2 };

  Memory& memory(FromTheEnd which) const { return const_cast<Memory&>(*arguments_[arguments_.size() - which].memory); }
  void put(FromTheEnd which, const std::vector<u32>& values) {
    device_.write(memory(which), std::as_bytes(std::span(values)));
  }

  const Plan plan_ = planFromText("c2x4.1.2r0w-m1-r4.8.2r0w-t1k16").value();
  TamperedDevice device_;
  std::span<const Argument> arguments_;
};

TEST_F(Mail, AWaitForAGroupThatNeverRunsEnds) {
  interfere(3, {.boxes = 4}, [&] { EXPECT_FALSE(completes(1)); });
}

// Ticket 4 is held up, as happens when programs share a card. Ticket 9 reads the box that 8 is yet to write, and finds
// there the letters of ticket 0, which bear the same stamp.
TEST_F(Mail, LettersFromTwoUsesAgoAreNotTaken) {
  interfere(3, {.boxes = 4}, [&] {
    for (u32 ticket = 0; ticket < 4; ++ticket) EXPECT_TRUE(completes(ticket));
    EXPECT_FALSE(completes(5));
    EXPECT_TRUE(completes(6));
    EXPECT_FALSE(completes(9));
  });
}

TEST_F(Mail, UnreadLettersAreNotOverwritten) {
  interfere(3, {.boxes = 4}, [&] {
    EXPECT_TRUE(completes(0));
    EXPECT_FALSE(completes(2));
    EXPECT_TRUE(completes(3));
    EXPECT_FALSE(completes(4));
  });
}

// The chains overtake each other, as far as the ring of boxes allows.
TEST_F(Mail, ChainsGiveTheRightResultInAnyOrder) {
  interfere(9, {.chains = 2, .boxes = 12}, [&] {
    for (u32 ticket = 1; ticket < 12; ticket += 2) EXPECT_TRUE(completes(ticket));
    for (u32 ticket = 0; ticket < 12; ticket += 2) EXPECT_TRUE(completes(ticket));
    for (u32 ticket = 12; ticket < tickets_; ++ticket) EXPECT_TRUE(completes(ticket ^ 1));
  });
  EXPECT_TRUE(right_);
}

// Of the 32 tiles, two chains get 11 and one gets 10. That one ends first, and takes the carries round to tile 0.
TEST_F(Mail, ChainsMayDifferInLength) {
  interfere(12, {.chains = 3, .boxes = 16}, [&] {
    for (u32 ticket = 0; ticket < tickets_; ++ticket) EXPECT_TRUE(completes(ticket));
  });
  EXPECT_TRUE(right_);
}

TEST_F(Mail, TheEndOfAChainLeavesATileThatTheNextHasNotRead) {
  interfere(9, {.chains = 2, .boxes = 12}, [&] {
    for (u32 ticket = 0; ticket < 32; ticket += 2) EXPECT_TRUE(completes(ticket));
    EXPECT_FALSE(completes(32));
  });
}

}  // namespace
}  // namespace nightjar
