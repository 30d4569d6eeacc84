#include "ibdwt/gpu/ring_source.h"

#include <fmt/core.h>

#include <bit>

#include "ibdwt/tables/precise.h"
#include "math/big.h"

namespace nightjar {
namespace {

// "{each(0),each(1),...}"
template <class Each>
std::string braced(u32 count, Each each) {
  std::string text = "{";
  for (u32 i = 0; i < count; ++i) text += each(i) + ",";
  return text + "}";
}

// ODD_DFT[(radix - 3) / 2][k - 1][j - 1], for radices from 3 to `longest`.
template <class Entry>
std::string oddDfts(u32 longest, Entry entry) {
  return braced(longest / 2, [&](u32 index) {
    return braced(index + 1,
                  [&](u32 k) { return braced(index + 1, [&](u32 j) { return entry(2 * index + 3, k + 1, j + 1); }); });
  });
}

std::string complexConstants(Field field) {
  const char* const real = field == Field::fp64 ? "double" : "float";
  const auto literal = [&](Precise x) {
    return field == Field::fp64 ? fmt::format("{:a}", x.to<double>()) : fmt::format("{:a}f", x.to<float>());
  };
  const auto cosine = [](u32 k, u32 order) { return complexRoot(k, order).x; };
  const auto sine = [](u32 k, u32 order) { return Precise(0) - complexRoot(k, order).y; };
  const auto entry = [&](u32 radix, u32 k, u32 j) {
    const Precise second = j == 1 ? sine(k, radix) : sine(j * k, radix) * sine(k, radix).inverse();
    return fmt::format("{{{},{}}}", literal(cosine(j * k, radix)), literal(second));
  };
  return fmt::format("TABLE {0} COSINES[] = {1};\nTABLE {0} TANGENTS[] = {2};\nTABLE {0} ODD_DFT[4][4][4][2] = {3};\n",
                     real, braced(3, [&](u32 k) { return literal(cosine(k, 16)); }),
                     braced(2, [&](u32 k) { return literal(sine(k, 16) * cosine(k, 16).inverse()); }),
                     oddDfts(9, entry));
}

// The factors of the first roots of an order, or zeros if the part has none: no plan then uses them.
class ExactConstants {
 public:
  explicit ExactConstants(const Part& part) : part_(part) {}

  Gaussian root(u32 k, u32 order) const {
    return part_.hasRoots(order) ? firstRoot(part_, order).power(k) : Gaussian{part_.modulus};
  }

  std::string component(const Gaussian& z, u32 which) const {
    const u64 bits = componentsOf(part_.field, z, Held::asFactors).at(which);
    if (part_.field == Field::m31) return fmt::format("{}u", bits);
    return fmt::format("{}", static_cast<i64>(bits));
  }

  std::string factors(const char* name, u32 count, u32 order) const {
    return table(fmt::format("{}[][2]", name), braced(count, [&, first = root(1, order)](u32 k) {
                   return braced(2, [&](u32 which) { return component(first.power(k), which); });
                 }));
  }

  std::string table(const std::string& name, const std::string& values) const {
    const char* const real = part_.field == Field::m61 ? "i64" : part_.field == Field::m31 ? "uint" : "int";
    return fmt::format("TABLE {} {} = {};\n", real, name, values);
  }

 private:
  Part part_;
};

std::string mersenneConstants(const Part& part) {
  const ExactConstants exact(part);
  const u64 q = part.modulus;
  const Gaussian seventh = exact.root(1, 7);
  const Gaussian ninth = exact.root(1, 9);
  std::vector<Gaussian> sevenths;
  for (const Gaussian sign : {Gaussian{q, 1}, Gaussian{q, q - 1}}) {
    const auto k = [&](u32 power) {
      return (seventh.power(power) + sign * seventh.power(7 - power)) * Gaussian::inverseOf(q, 2);
    };
    const Gaussian mean = (k(1) + k(2) + k(4)) * Gaussian::inverseOf(q, 3);
    sevenths.insert(sevenths.end(), {k(1) - mean, k(2) - mean, k(4) - mean, mean});
  }
  return exact.factors("SIXTEENTHS", 4, 16) +
         exact.table("SEVENTHS[]", braced(8, [&](u32 i) { return exact.component(sevenths[i], 0); })) +
         exact.table("NINTHS[]", braced(5, [&](u32 k) { return exact.component(ninth.power(k), 0); }));
}

std::string smallPrimeConstants(const Part& part, std::span<const Part> earlier) {
  const ExactConstants exact(part);
  const u64 q = part.modulus;
  const auto constant = [&](u64 x) {
    const ShoupConstant c = shoupConstant(x % q, q);
    return fmt::format("{{{},{}}}", c.value, c.ratio);
  };
  const auto named = [&](const char* name, u64 x) { return exact.table(fmt::format("{}[]", name), constant(x)); };
  const std::array oddRoots{exact.root(1, 3), exact.root(1, 5), exact.root(1, 7)};
  const auto entry = [&](u32 radix, u32 k, u32 j) {
    const Gaussian w = oddRoots.at(radix / 2 - 1).power(j * k);
    return fmt::format("{{{},{}}}", constant(w.x), constant(q - w.y));
  };
  const auto garner = [&](u32 j) {
    return constant(j < earlier.size() ? q - Gaussian::inverseOf(q, productModulo(earlier.subspan(j), q)).x : 0);
  };
  u32 inverse = 1;  // of q modulo 2^32: each step of Newton's method doubles the bits that are right
  for (int i = 0; i < 5; ++i) inverse *= 2 - static_cast<u32>(q) * inverse;
  return fmt::format("enum {{ Q = {}, MINUS_INVERSE = {}, TWO_TO_30 = {} }};\n", q, static_cast<i32>(0 - inverse),
                     balanced((u64{1} << 30) % q, q)) +
         named("ONE", 1) + named("HALF", (q + 1) / 2) + named("QUARTER", (q + 1) / 4) +
         named("ROOT_OF_HALF", exact.root(1, 8).x) + exact.table("GARNER[][2]", braced(2, garner)) +
         exact.factors("SIXTEENTHS", 4, 16) + exact.factors("NINTHS", 5, 9) +
         exact.table("ODD_DFT[3][3][3][2][2]", oddDfts(7, entry));
}

std::string ringOf(const Part& part, std::span<const Part> earlier = {}) {
  switch (part.field) {
    case Field::fp64: return complexConstants(part.field) + include({"cl/ring/fp64.cl", "cl/ring/complex.cl"});
    case Field::fp32: return complexConstants(part.field) + include({"cl/ring/fp32.cl", "cl/ring/complex.cl"});
    case Field::m61:
      return mersenneConstants(part) + include({"cl/ring/m61.cl", "cl/ring/exact.cl", "cl/ring/mersenne.cl"});
    case Field::m31:
      return mersenneConstants(part) + include({"cl/ring/m31.cl", "cl/ring/exact.cl", "cl/ring/mersenne.cl"});
    case Field::smallPrime:
      return smallPrimeConstants(part, earlier) +
             include({"cl/ring/q.cl", "cl/ring/exact.cl", "cl/ring/small_prime.cl"});
  }
  return {};
}

std::string weightsOf(Field field, Field first) {
  switch (field) {
    case Field::fp64: return include({"cl/weights/fp64_words.cl"});
    case Field::fp32: return include({"cl/weights/fp32.cl"});
    case Field::smallPrime: return include({"cl/weights/small_prime.cl"});
    case Field::m61:
    case Field::m31:
      return include({"cl/weights/mersenne.cl"}) + (field == first ? "" : include({"cl/weights/m31_after_m61.cl"}));
  }
  return {};
}

// MODULI[i] is the product of the first i + 1 moduli, as three signed 32-bit limbs from the lowest up.
std::string defineModuli(std::span<const Part> parts) {
  mpz_class product = 1;
  u64 limbs = 0;
  const std::string table = braced(3, [&](u32 i) {
    if (i + 1 >= parts.size()) return std::string("{0}");
    product *= big(parts[i].modulus);
    limbs = mpz_sizeinbase(product.get_mpz_t(), 2) / 32 + 1;
    return braced(3, [rest = product](u32) mutable {
      const auto limb = static_cast<i32>(low64(rest & big(UINT32_MAX)));
      rest = (rest - limb) >> 32;
      return std::to_string(limb);
    });
  });
  return fmt::format("TABLE int MODULI[3][3] = {};\n", table) + define({{"LIMBS", limbs}});
}

// FP64 has words of its own, and no other part to join.
std::string joinedParts(const NumberTraits& traits, std::span<const Part> parts, bool longWords) {
  std::string text = define({{"DROPPED_BITS", traits.droppedBits()}, {"REDUCES_WORDS", traits.reducesWords()}});
  for (std::size_t i = 0; i < parts.size(); ++i)
    text += scopedToPart(ringOf(parts[i], parts.first(i)) + weightsOf(parts[i].field, parts[0].field), i);
  const bool rounded = parts.back().traits().rounds();
  const std::span<const Part> exact = parts.first(parts.size() - (rounded ? 1 : 0));
  return text + defineParts(parts.size()) + defineModuli(parts) +
         fmt::format("#define ROUNDED_PART part{0}\n#define NEAREST_MULTIPLE nearestMultiple_{0}\n", exact.size()) +
         fmt::format("#define OVER_LAST_MODULUS {:a}f\n", 1 / static_cast<float>(exact.back().modulus)) +
         define({{"EXACT_PARTS", exact.size()}, {"ROUNDED", rounded}, {"LONG_WORDS", longWords}}) +
         include({"cl/ring/product.cl", "cl/weights/integer_words.cl"});
}

std::string withDfts(std::span<const Part> parts, u32 planePoints, const std::string& ring) {
  u32 slices = 0;
  for (const Part& part : parts) slices += part.traits().slices;
  return define({{"SLICES", slices}, {"FIRST_SLICES", parts[0].traits().slices}, {"PLANE_POINTS", planePoints}}) +
         ring + include({"cl/ring/access.cl", "cl/fft/radix.cl"});
}

}  // namespace

std::string defineTable(const char* name, const Part& part, const Table& table) {
  const u32 slices = part.traits().slices;
  const auto literal = [&](u64 slice) {
    return part.field == Field::fp64 ? fmt::format("{:a}", std::bit_cast<double>(slice))
                                     : fmt::format("(i64){:#x}u", slice);
  };
  return fmt::format("TABLE Slice {}[][{}] = {};\n", name, slices,
                     braced(static_cast<u32>(table.size() / slices), [&](u32 entry) {
                       return braced(slices, [&](u32 i) { return literal(table[entry * slices + i]); });
                     }));
}

std::string defineWord(u32 wordBytes) { return wordBytes == 8 ? "typedef i64 Word;\n" : "typedef int Word;\n"; }

std::string portText(Field field, u32 wordBytes) {
  const char* const slice = field == Field::fp64 ? "typedef double Slice;\n#define SLICE_REGISTER \"d\"\n"
                                                 : "typedef i64 Slice;\n#define SLICE_REGISTER \"l\"\n";
  return slice + defineWord(wordBytes) +
         include({"cl/port/integer.cl", "cl/port/intrinsics.cl", "cl/port/memory.cl", "cl/port/sync.cl"});
}

std::string partText(const Part& part) { return withDfts(std::span(&part, 1), 0, ringOf(part)); }

std::string elementText(NumberType type, std::span<const Part> parts, u32 planePoints, bool longWords) {
  const std::string ring = usesFp64(type) ? ringOf(parts[0]) + weightsOf(Field::fp64, Field::fp64)
                                          : joinedParts(traitsOf(type), parts, longWords);
  return portText(parts[0].field, traitsOf(type).wordBytes()) + withDfts(parts, planePoints, ring);
}

}  // namespace nightjar
