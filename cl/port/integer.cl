// Arithmetic on 32-bit words, spelt so that NVIDIA's compilers make one instruction of each product with its sum.

DEVICE u64 product(uint a, uint b) {
#if NVIDIA_ARCH
  u64 result;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(result) : "r"(a), "r"(b));
  return result;
#else
  return (u64)a * b;
#endif
}

DEVICE i64 signedProduct(int a, int b) {
#if NVIDIA_ARCH
  i64 result;
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(result) : "r"(a), "r"(b));
  return result;
#else
  return (i64)a * b;
#endif
}

// a * b + c, modulo 2^64.
DEVICE u64 multiplyAdd(uint a, uint b, u64 c) {
#if NVIDIA_ARCH
  asm("{.reg .u32 c0, c1; mov.b64 {c0, c1}, %0; mad.lo.cc.u32 c0, %1, %2, c0; madc.hi.u32 c1, %1, %2, c1;"
      "mov.b64 %0, {c0, c1};}"
      : "+l"(c)
      : "r"(a), "r"(b));
  return c;
#else
  return (u64)a * b + c;
#endif
}

// a * b + c, modulo 2^32. The compilers would reorder a chain of these, at the cost of an addition.
DEVICE uint lowMultiplyAdd(uint a, uint b, uint c) {
#if NVIDIA_ARCH
  asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
#else
  return a * b + c;
#endif
}

DEVICE i64 signedMultiplyAdd(int a, int b, i64 c) {
#if NVIDIA_ARCH
  asm("{.reg .u32 c0, c1; mov.b64 {c0, c1}, %0; mad.lo.cc.s32 c0, %1, %2, c0; madc.hi.s32 c1, %1, %2, c1;"
      "mov.b64 %0, {c0, c1};}"
      : "+l"(c)
      : "r"(a), "r"(b));
  return c;
#else
  return (i64)((u64)((i64)a * b) + (u64)c);
#endif
}

// Where the compilers would share the work with whatever made x, at a loss.
DEVICE int twice(int x) {
#if NVIDIA_ARCH
  asm("add.s32 %0, %0, %0;" : "+r"(x));
  return x;
#else
  return 2 * x;
#endif
}

DEVICE uint word(u64 x, int which) {
#if NVIDIA_ARCH
  uint low, high;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(x));
  return which ? high : low;
#else
  return (uint)(x >> 32 * which);
#endif
}

// The high word of (low, high) << shift, for a shift below 32.
DEVICE uint funnel(uint low, uint high, uint shift) {
#if NVIDIA_ARCH
  asm("shf.l.wrap.b32 %0, %1, %0, %2;" : "+r"(high) : "r"(low), "r"(shift));
  return high;
#else
  return shift ? high << shift | low >> (32 - shift) : high;
#endif
}

// The word of x that starts at a bit from 0 to 32.
DEVICE uint wordFrom(u64 x, uint bit) {
#if NVIDIA_ARCH
  uint result;
  asm("shf.r.clamp.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(word(x, 0)), "r"(word(x, 1)), "r"(bit));
  return result;
#else
  return (uint)(x >> bit);
#endif
}

// a + (low, high), modulo 2^64.
DEVICE u64 addPair(u64 a, uint low, uint high) {
#if NVIDIA_ARCH
  asm("{.reg .u32 a0, a1; mov.b64 {a0, a1}, %0; add.cc.u32 a0, a0, %1; addc.u32 a1, a1, %2; mov.b64 %0, {a0, a1};}"
      : "+l"(a)
      : "r"(low), "r"(high));
  return a;
#else
  return a + (u64)joinHalves(low, high);
#endif
}

// a + b 2^shift, for a shift from 1 to 31.
DEVICE u64 addShifted(u64 a, uint b, int shift) { return addPair(a, b << shift, b >> (32 - shift)); }

// a += b, in three words.
DEVICE void addWords(uint* a0, uint* a1, uint* a2, uint b0, uint b1, uint b2) {
#if NVIDIA_ARCH
  asm("add.cc.u32 %0, %0, %3; addc.cc.u32 %1, %1, %4; addc.u32 %2, %2, %5;"
      : "+r"(*a0), "+r"(*a1), "+r"(*a2)
      : "r"(b0), "r"(b1), "r"(b2));
#else
  *a0 += b0;
  const u64 upper = (u64)joinHalves(*a1, *a2) + (u64)joinHalves(b1, b2) + (*a0 < b0);
  *a1 = word(upper, 0);
  *a2 = word(upper, 1);
#endif
}
