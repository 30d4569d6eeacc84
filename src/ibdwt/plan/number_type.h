// The number types that the kernels can be built for, as records of traits. cl/ring/ has their arithmetic.
//
// An element is a product of parts, each in a field of its own. Exact parts give a convolution sum modulo their primes,
// and a rounded part gives its top bits. Only the carry joins them.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "base/types.h"

namespace nightjar {

constexpr u32 sliceBytes = 8;  // elements are moved in slices of this size

enum class Field {
  fp64,        // complex doubles
  fp32,        // complex floats
  m61,         // GF(q^2) for q = 2^61 - 1
  m31,         // the same for 2^31 - 1
  smallPrime,  // the same for a q of about 27 bits that is -1 modulo the length
};

struct FieldTraits {
  u32 slices = 1;        // of an element
  u32 precision = 0;     // bits of a significand; 0 if the field is exact
  u32 mersenneBits = 0;  // its modulus is 2^this - 1; 0 for the others
  u32 weightBytes = 0;   // of a weight and its inverse

  constexpr u32 bytes() const { return slices * sliceBytes; }
  constexpr bool rounds() const { return precision != 0; }
};

constexpr FieldTraits traitsOf(Field field) {
  switch (field) {
    case Field::fp64: return {.slices = 2, .precision = 53, .weightBytes = 16};
    case Field::fp32: return {.precision = 24, .weightBytes = 8};
    case Field::m61: return {.slices = 2, .mersenneBits = 61, .weightBytes = 4};
    case Field::m31: return {.mersenneBits = 31, .weightBytes = 4};
    case Field::smallPrime: return {.weightBytes = 16};
  }
  return {};
}

constexpr u32 oddPart(u32 n) { return n / (n & (0 - n)); }

// Every odd order of a root that both Mersenne fields have divides this. A small prime is chosen to suit its length.
constexpr u32 mersenneOddOrders = 63;

constexpr bool hasRoots(Field field, u32 order) {
  return traitsOf(field).mersenneBits == 0 || mersenneOddOrders % oddPart(order) == 0;
}

// Whether conjugation inverts the roots of that order. In the Mersenne fields it fixes those of odd order.
constexpr bool conjugationInverts(Field field, u32 order) {
  return traitsOf(field).mersenneBits == 0 || oddPart(order) == 1;
}

enum class NumberType { fp64, m31m61, m31f32, m31qf32, qqf32, m31qqf32 };

// A balanced word of b bits is within 2^(b - 1) of zero. But Lucas-Lehmer may then subtract its top bit, and a carry
// may arrive, so whatever holds a word must have room for a little more than 2^b: an int serves up to 30 bits.
struct NumberTraits {
  std::string_view prefix;  // of a plan's text
  u32 partCount;
  std::array<Field, 4> fields;  // in the order in which the carry joins them; a field of two slices comes first
  u32 leastBits, mostBits;      // a word, as far as the carry's arithmetic goes
  u32 carriesSharing;           // how many carries share a letter for their high bits; see cl/pass/mail.cl

  constexpr u32 wordBytes() const { return mostBits <= 30 ? 4 : 8; }    // in a register
  constexpr u32 carryBits() const { return 30 + 31 / carriesSharing; }  // beside the sign

  // The FP32 part takes a word without these low bits, which lie far below what it has to resolve.
  constexpr u32 droppedBits() const { return std::max(mostBits, 30U) - 30; }

  // Whether a small prime takes a word through Montgomery's reduction; see cl/weights/small_prime.cl.
  constexpr bool reducesWords() const { return mostBits > 33; }
};

inline constexpr std::array numberTypes{NumberType::fp64,    NumberType::m31m61, NumberType::m31f32,
                                        NumberType::m31qf32, NumberType::qqf32,  NumberType::m31qqf32};

inline constexpr std::array<NumberTraits, numberTypes.size()> numberTraits{{
    {"", 1, {Field::fp64}, 4, 30, 4},
    {"m31m61-", 2, {Field::m61, Field::m31}, 4, 44, 1},
    {"m31f32-", 2, {Field::m31, Field::fp32}, 4, 30, 4},
    {"m31qf32-", 3, {Field::m31, Field::smallPrime, Field::fp32}, 4, 33, 1},
    {"qqf32-", 3, {Field::smallPrime, Field::smallPrime, Field::fp32}, 4, 30, 1},
    {"m31qqf32-", 4, {Field::m31, Field::smallPrime, Field::smallPrime, Field::fp32}, 32, 49, 1},
}};

constexpr const NumberTraits& traitsOf(NumberType type) { return numberTraits.at(static_cast<std::size_t>(type)); }
constexpr std::span<const Field> fieldsOf(NumberType type) {
  return std::span(traitsOf(type).fields).first(traitsOf(type).partCount);
}

constexpr bool hasField(NumberType type, Field field) { return std::ranges::count(fieldsOf(type), field) != 0; }
constexpr bool usesFp64(NumberType type) { return hasField(type, Field::fp64); }

constexpr u32 slicesOf(std::span<const Field> fields) {
  u32 slices = 0;
  for (const Field field : fields) slices += traitsOf(field).slices;
  return slices;
}

constexpr u32 elemBytes(NumberType type) { return sliceBytes * slicesOf(fieldsOf(type)); }

constexpr u32 weightBytes(NumberType type) {
  u32 bytes = 0;
  for (const Field field : fieldsOf(type)) bytes += traitsOf(field).weightBytes;
  return bytes;
}

constexpr bool hasRoots(NumberType type, u32 order) {
  return std::ranges::all_of(fieldsOf(type), [&](Field field) { return hasRoots(field, order); });
}

constexpr bool conjugationInverts(NumberType type, u32 order) {
  return std::ranges::all_of(fieldsOf(type), [&](Field field) { return conjugationInverts(field, order); });
}

}  // namespace nightjar
