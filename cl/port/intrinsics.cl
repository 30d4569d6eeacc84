// Single instructions that the compilers do not find by themselves, each beside its portable version.
//
// From the prelude: Word, a signed integer of 32 or 64 bits.

// The same number, which the compiler cannot recognise. What is derived from it is worked out or loaded again, where
// otherwise it would sit in registers from the first half of a kernel to the second.
DEVICE uint opaque(uint x) {
#if NVIDIA_ARCH
  asm volatile("" : "+r"(x));
#elif defined(__AMDGCN__)
  __asm__ volatile("" : "+v"(x));
#endif
  return x;
}

DEVICE uint maskAndSet(uint x, uint mask, uint bits) {
#if NVIDIA_ARCH
  asm("lop3.b32 %0, %0, %1, %2, 0xea;" : "+r"(x) : "r"(mask), "r"(bits));
  return x;
#else
  return (x & mask) | bits;
#endif
}

// The low `bits` bits of x as a signed number, for 1 to 31 bits.
DEVICE int signExtend(uint x, uint bits) {
#if NVIDIA_ARCH >= 70
  asm("szext.wrap.s32 %0, %0, %1;" : "+r"(x) : "r"(bits));
  return x;
#else
  return (int)(x << (32 - bits)) >> (32 - bits);
#endif
}

// The same for fewer bits than a Word has.
DEVICE Word lowSigned(i64 x, uint bits) {
  return sizeof(Word) == 8 ? (i64)((u64)x << (64 - bits)) >> (64 - bits) : signExtend((uint)x, bits);
}
