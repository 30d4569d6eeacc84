// Cache hints for the transform's arrays. Each has a portable version, which is the plain access.
//
// A pass reads and writes the array once, so it bypasses L1. When the array outgrows L2, ordinary
// replacement would evict everything before its next use: a fixed part is kept there and the rest streams past.
//
// From the prelude: Slice, 8 bytes of an element as they are moved, and SLICE_REGISTER, its kind in inline assembly.
typedef struct ALIGNED(16) {
  Slice x, y;
} Twin;

#if NVIDIA_ARCH >= 80

DEVICE u64 cachePolicy(bool keep) {
  u64 policy;
  if (keep) {
    asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  } else {
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  }
  return policy;
}

DEVICE Twin loadTwin(const GLOBAL Twin* at) {
  Slice x, y;
  asm volatile("ld.global.L1::no_allocate.v2.b64 {%0,%1}, [%2];"
               : "=" SLICE_REGISTER(x), "=" SLICE_REGISTER(y)
               : "l"(at));
  const Twin twin = {x, y};
  return twin;
}

DEVICE void storeTwin(GLOBAL Twin* at, Twin value, bool streaming, bool keep) {
  if (streaming) {
    asm volatile("st.global.L1::no_allocate.L2::cache_hint.v2.b64 [%0], {%1,%2}, %3;" ::"l"(at),
                 SLICE_REGISTER(value.x), SLICE_REGISTER(value.y), "l"(cachePolicy(keep))
                 : "memory");
  } else {
    asm volatile("st.global.L1::no_allocate.v2.b64 [%0], {%1,%2};" ::"l"(at), SLICE_REGISTER(value.x),
                 SLICE_REGISTER(value.y)
                 : "memory");
  }
}

DEVICE Slice loadSlice(const GLOBAL Slice* at) {
  Slice slice;
  asm volatile("ld.global.L1::no_allocate.b64 %0, [%1];" : "=" SLICE_REGISTER(slice) : "l"(at));
  return slice;
}

DEVICE void storeSlice(GLOBAL Slice* at, Slice value, bool streaming, bool keep) {
  if (streaming) {
    asm volatile("st.global.L1::no_allocate.L2::cache_hint.b64 [%0], %1, %2;" ::"l"(at), SLICE_REGISTER(value),
                 "l"(cachePolicy(keep))
                 : "memory");
  } else {
    asm volatile("st.global.L1::no_allocate.b64 [%0], %1;" ::"l"(at), SLICE_REGISTER(value) : "memory");
  }
}

DEVICE void prefetchSlice(const GLOBAL Slice* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// Starts a copy that takes no registers; the same thread may read it after awaitCopies. Neighbouring threads must have
// neighbouring targets, or every byte is fetched twice. It takes no cache policy, for with one ptxas 13.0 can emit an
// illegal instruction, and other releases are reported to.
DEVICE void copyTwinLater(LOCAL Twin* to, const GLOBAL Twin* from, bool throughL1) {
  const uint at = localAddress(to);
  if (throughL1) asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(at), "l"(from) : "memory");
  if (!throughL1) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(at), "l"(from) : "memory");
}

DEVICE void copySliceLater(LOCAL Slice* to, const GLOBAL Slice* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(localAddress(to)), "l"(from) : "memory");
}

DEVICE void awaitCopies(void) { asm volatile("cp.async.wait_all;" ::: "memory"); }

#else

DEVICE Twin loadTwin(const GLOBAL Twin* at) { return *at; }
DEVICE void storeTwin(GLOBAL Twin* at, Twin value, bool streaming, bool keep) { *at = value; }
DEVICE Slice loadSlice(const GLOBAL Slice* at) { return *at; }
DEVICE void storeSlice(GLOBAL Slice* at, Slice value, bool streaming, bool keep) { *at = value; }
DEVICE void prefetchSlice(const GLOBAL Slice* at) {}
DEVICE void copyTwinLater(LOCAL Twin* to, const GLOBAL Twin* from, bool throughL1) { *to = *from; }
DEVICE void copySliceLater(LOCAL Slice* to, const GLOBAL Slice* from) { *to = *from; }
DEVICE void awaitCopies(void) {}

#endif
