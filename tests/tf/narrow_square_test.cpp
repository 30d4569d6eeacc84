// cl/tf/barrett_narrow.cl estimates the top of each remainder. This tries it where the estimate has the least margin.
#include <gtest/gtest.h>

#include "base/embedded.h"
#include "tf/method.h"

namespace nightjar {
namespace {

// Modulo 2^96, as the kernel's Wide.
struct WideNumber {
  u64 upper = 0;
  u32 low = 0;

  static WideNumber of(const mpz_class& value) {
    const mpz_class wrapped = value & ((mpz_class(1) << 96) - 1);
    return {low64(wrapped >> 32), low32(wrapped)};
  }
  mpz_class value() const { return (signedBig(static_cast<i64>(upper)) << 32) + low; }
};

struct Squaring {
  WideNumber q, x;
  u32 shift = 0, last = 0;
};

constexpr u32 threadsInGroup = 64;

// Half of the moduli lie just below 2^77. Most x lie near q, with a remainder at which the quotient's fraction wraps.
std::vector<Squaring> hardSquarings() {
  gmp_randclass random(gmp_randinit_default);
  std::vector<Squaring> all;
  for (u32 i = 0; i < 1024 * threadsInGroup; ++i) {
    const u32 shift = i & 1, last = i >> 1 & 1, bits = (i & 4) != 0 ? 77 : 61 + i % 17;
    const mpz_class q = ((mpz_class(1) << bits) - 1 - random.get_z_bits((i & 4) != 0 ? i % 67 : bits - 1)) | 1;
    const mpz_class remainder = q * last / 2 + (q * (random.get_z_bits(10) - 512) >> 24);
    const mpz_class root = sqrt(((random.get_z_bits(i % 19) + 1) * q + remainder) >> shift);
    const mpz_class x = i % 5 == 0 ? mpz_class(random.get_z_range(q)) : i % 5 == 1 ? mpz_class(-root) : q - root;
    all.push_back({WideNumber::of(q), WideNumber::of(x), shift, last});
  }
  return all;
}

TEST(NarrowSquare, IsRightAndInRangeAtTheEndsOfItsEstimate) {
  const std::unique_ptr<Device> device = openDevice({});
  Source source = TfMethod{Arithmetic::mixed, threadsInGroup, 320}.source(Level(1'000'003, 77));
  for (const std::string& file : std::exchange(source.files, {})) source.prelude += embeddedFile(file);
  source.prelude += R"(
      typedef struct { Wide q, x; uint shift, last; } Squaring;
      KERNEL(GROUP_SIZE) test(GLOBAL Squaring* all) {
        awaitEarlierKernels();
        GLOBAL Squaring* const one = &all[groupIndex() * GROUP_SIZE + threadIndex()];
        one->x = square(one->x, one->shift, modulusOf(one->q), one->last);
      })";
  const std::vector<Squaring> in = hardSquarings();
  const auto memory = device->upload(in);
  const auto kernel = device->compile(source)->kernel("test", threadsInGroup, 0);
  device->launch(*kernel, static_cast<u32>(in.size() / threadsInGroup), *memory);
  const std::vector<Squaring> out = device->download<Squaring>(*memory, in.size());

  for (std::size_t i = 0; i < in.size(); ++i) {
    const mpz_class q = in[i].q.value(), x = in[i].x.value(), square = out[i].x.value();
    ASSERT_EQ(mpz_class(((x * x << in[i].shift) - square) % q), 0) << "q = " << q << ", x = " << x;
    const mpz_class twiceFromMiddle = abs(2 * square - q * (1 - in[i].last));
    ASSERT_LE(twiceFromMiddle, mpz_class(q + (q >> 13))) << "q = " << q << ", x = " << x;
  }
}

}  // namespace
}  // namespace nightjar
