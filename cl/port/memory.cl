// Cache hints for the transform's arrays. Each has a portable twin, which is the plain access.
//
// A pass reads and writes the array once, so it bypasses L1. When the array outgrows L2, ordinary
// replacement would evict everything before its next use: a fixed part is kept there and the rest streams past.
//
// From the number type: Elem, which is PARTS Parts of 8 bytes, and PART_REGISTER. From the prelude: BLOCK,
// a power of two up to 16.
typedef struct ALIGNED(16) {
  Part x, y;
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
  Part x, y;
  asm volatile("ld.global.L1::no_allocate.v2.b64 {%0,%1}, [%2];"
               : "=" PART_REGISTER(x), "=" PART_REGISTER(y)
               : "l"(at));
  const Twin twin = {x, y};
  return twin;
}

DEVICE void storeTwin(GLOBAL Twin* at, Twin value, bool streaming, bool keep) {
  if (streaming) {
    asm volatile("st.global.L1::no_allocate.L2::cache_hint.v2.b64 [%0], {%1,%2}, %3;" ::"l"(at), PART_REGISTER(value.x),
                 PART_REGISTER(value.y), "l"(cachePolicy(keep))
                 : "memory");
  } else {
    asm volatile("st.global.L1::no_allocate.v2.b64 [%0], {%1,%2};" ::"l"(at), PART_REGISTER(value.x),
                 PART_REGISTER(value.y)
                 : "memory");
  }
}

DEVICE void prefetchPart(const GLOBAL Part* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// Starts a copy that takes no registers; the same thread may read it after awaitCopies. Neighbouring threads must have
// neighbouring targets, or every byte is fetched twice. It takes no cache policy, for with one ptxas 13.0 can emit an
// illegal instruction, and other releases are reported to.
DEVICE void copyTwinLater(LOCAL Twin* to, const GLOBAL Twin* from, bool throughL1) {
  const uint at = localAddress(to);
  if (throughL1) asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(at), "l"(from) : "memory");
  if (!throughL1) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(at), "l"(from) : "memory");
}

DEVICE void copyPartLater(LOCAL Part* to, const GLOBAL Part* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(localAddress(to)), "l"(from) : "memory");
}

DEVICE void awaitCopies(void) { asm volatile("cp.async.wait_all;" ::: "memory"); }

#else

DEVICE Twin loadTwin(const GLOBAL Twin* at) { return *at; }
DEVICE void storeTwin(GLOBAL Twin* at, Twin value, bool streaming, bool keep) { *at = value; }
DEVICE void prefetchPart(const GLOBAL Part* at) {}
DEVICE void copyTwinLater(LOCAL Twin* to, const GLOBAL Twin* from, bool throughL1) { *to = *from; }
DEVICE void copyPartLater(LOCAL Part* to, const GLOBAL Part* from) { *to = *from; }
DEVICE void awaitCopies(void) {}

#endif

// Elements of three parts lie in blocks: their twins, then their third parts, so that every access is aligned
// and fills whole lines. A plain address tells an element's place in its block, as arrays start on 128 bytes.
// 11 is a third modulo 16.
DEVICE int placeInBlock(const GLOBAL Elem* at) { return PARTS == 2 ? 0 : 11 * (uint)((size_t)at / 8) % BLOCK; }

// Of at[offset]. The compilers do not see by themselves that a constant number of blocks changes no place.
DEVICE GLOBAL Part* partAt(const GLOBAL Elem* at, size_t offset, bool third) {
  const int place = placeInBlock(at + offset % BLOCK);
  return (GLOBAL Part*)at + (third ? 2 * BLOCK - 2 * place : -place) + offset * PARTS;
}

// The array and the spectra are touched by the functions below alone.
enum { TWINS = 1, THIRDS = 2, BOTH = 3 };

DEVICE Elem loadField(const GLOBAL Elem* at, size_t offset, int field) {
  Elem value = zero();
  if (field & TWINS) {
    const Twin twin = loadTwin((GLOBAL Twin*)partAt(at, offset, false));
    setPart(&value, 0, twin.x);
    setPart(&value, 1, twin.y);
  }
  if (field & THIRDS && PARTS == 3) setPart(&value, 2, *partAt(at, offset, true));
  return value;
}

DEVICE void storeField(GLOBAL Elem* at, size_t offset, Elem value, int field, bool streaming, bool keep) {
  const Twin twin = {partOf(value, 0), partOf(value, 1)};
  if (field & TWINS) storeTwin((GLOBAL Twin*)partAt(at, offset, false), twin, streaming, keep);
  if (field & THIRDS && PARTS == 3) *partAt(at, offset, true) = partOf(value, 2);
}

DEVICE void prefetchField(const GLOBAL Elem* at, size_t offset, int field) {
  prefetchPart(partAt(at, offset, field == THIRDS));
}

DEVICE Elem loadOnce(const GLOBAL Elem* at, size_t offset) { return loadField(at, offset, BOTH); }
DEVICE void storeOnce(GLOBAL Elem* at, size_t offset, Elem value, bool streaming, bool keep) {
  storeField(at, offset, value, BOTH, streaming, keep);
}

DEVICE void loadLater(LOCAL Elem* to, const GLOBAL Elem* from, size_t offset) {
  if (PARTS == 2) {
    copyTwinLater((LOCAL Twin*)to, (const GLOBAL Twin*)(from + offset), false);
  } else {
    *to = loadOnce(from, offset);
  }
}
