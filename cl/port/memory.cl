// Cache hints for the transform's array. Each has a portable twin, which is the plain access.
//
// A pass reads and writes the array once, so it bypasses L1. When the array outgrows L2, ordinary
// replacement would evict everything before its next use: a fixed part is kept there and the rest streams past.
//
// From the number type: Elem, which is PARTS Parts of 8 bytes, and PART_REGISTER.
typedef struct ALIGNED(16) {
  Part x, y;
} Twin;

#if NVIDIA_ARCH >= 80

DEVICE ulong cachePolicy(bool keep) {
  ulong policy;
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

// Starts a copy that takes no registers; the same thread may read it after awaitCopies. Neighbouring threads must have
// neighbouring targets, or every byte is fetched twice.
DEVICE void copyLater(LOCAL Elem* to, const GLOBAL Elem* from) {
  if (PARTS == 2) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(localAddress(to)), "l"(from) : "memory");
  } else {
    *to = *from;
  }
}

DEVICE void awaitCopies(void) { asm volatile("cp.async.wait_all;" ::: "memory"); }

#else

DEVICE Twin loadTwin(const GLOBAL Twin* at) { return *at; }
DEVICE void storeTwin(GLOBAL Twin* at, Twin value, bool streaming, bool keep) { *at = value; }
DEVICE void copyLater(LOCAL Elem* to, const GLOBAL Elem* from) { *to = *from; }
DEVICE void awaitCopies(void) {}

#endif

// Elements of three parts lie in blocks of four: their twins, then their third parts, so that every access is aligned
// and fills whole sectors. A plain address tells an element's place in its block, because arrays start on 32 bytes.
DEVICE int placeInBlock(const GLOBAL Elem* at) { return PARTS == 2 ? 0 : -(int)((size_t)at / 8) & 3; }
DEVICE GLOBAL Twin* twinOf(const GLOBAL Elem* at) { return (GLOBAL Twin*)((GLOBAL Part*)at - placeInBlock(at)); }
DEVICE GLOBAL Part* thirdOf(const GLOBAL Elem* at) { return (GLOBAL Part*)at + (8 - 2 * placeInBlock(at)); }

// The array and the spectra are touched by these three alone.
DEVICE Elem loadOnce(const GLOBAL Elem* at) {
  const Twin twin = loadTwin(twinOf(at));
  Elem value;
  EACH(which, PARTS) setPart(&value, which, which == 0 ? twin.x : which == 1 ? twin.y : *thirdOf(at));
  return value;
}

DEVICE void storeOnce(GLOBAL Elem* at, Elem value, bool streaming, bool keep) {
  const Twin twin = {partOf(value, 0), partOf(value, 1)};
  storeTwin(twinOf(at), twin, streaming, keep);
  if (PARTS == 3) *thirdOf(at) = partOf(value, 2);
}

DEVICE void loadLater(LOCAL Elem* to, const GLOBAL Elem* from) {
  if (PARTS == 2) {
    copyLater(to, from);
  } else {
    *to = loadOnce(from);
  }
}
