// The number types that the kernels can be built for. cl/ring/ has their arithmetic.
#pragma once

#include <array>

#include "base/types.h"

namespace nightjar {

enum class NumberType {
  fp64,    // complex doubles
  m61,     // GF(M61^2)
  m31m61,  // GF(M31^2) x GF(M61^2)
};

inline constexpr std::array numberTypes{NumberType::fp64, NumberType::m61, NumberType::m31m61};

// Every odd order of a root that both fields have divides this.
constexpr u32 oddOrders = 63;

constexpr bool isExact(NumberType type) { return type != NumberType::fp64; }
constexpr u32 elemParts(NumberType type) { return type == NumberType::m31m61 ? 3 : 2; }  // of 8 bytes
constexpr u32 fieldsOf(NumberType type) { return elemParts(type) - 1; }
constexpr u32 elemBytes(NumberType type) { return 8 * elemParts(type); }
constexpr u32 wordBytes(NumberType type) { return type == NumberType::m31m61 ? 8 : 4; }

// How many carries share a letter for their high bits; see cl/pass/mail.cl.
constexpr u32 carriesSharing(NumberType type) { return isExact(type) ? 1 : 4; }

constexpr u32 oddPart(u32 n) { return n / (n & (0 - n)); }
constexpr bool hasRoots(NumberType type, u32 order) { return !isExact(type) || oddOrders % oddPart(order) == 0; }

// Whether conjugation inverts the roots of that order. In the fields it fixes those of odd order.
constexpr bool conjugationInverts(NumberType type, u32 order) { return !isExact(type) || oddPart(order) == 1; }

}  // namespace nightjar
