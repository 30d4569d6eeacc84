// A filter along a list of spectra: for each transform point on its own, a cyclic convolution across the list.
//
// A group takes POINTS neighbouring points, and neighbouring threads take neighbouring points. It transforms the taps
// and the inputs, multiplies, and transforms back. Everything is read before anything is written, so the outputs may
// replace inputs or taps.
//
// From the prelude: POINTS, the three radices, INNER_PITCH, LOCAL_BYTES, NOTHING (the entry of a spectrum of zeros),
// INVERSE_LENGTH, BACKWARD_ROOTS (where the roots of the way back start),
// and the parameters SLAB_PARAMETERS that are named by SLAB_NAMES.
#define LENGTH (OUTER_RADIX * MID_RADIX * INNER_RADIX)

STATIC_ASSERT(GROUP_SIZE* INNER_PITCH*(WHOLE_EXCHANGE ? sizeof(Elem) : sizeof(Slice)) == LOCAL_BYTES);

// An entry of a list holds a slab in its high half and the spectrum's index within that slab in its low half.
DEVICE GLOBAL Elem* locate(GLOBAL Elem* const* slabs, uint entry, uint piece) {
  GLOBAL Elem* slab = slabs[0];
  EACH(i, SLABS - 1)
    if (entry >> 16 == i + 1) slab = slabs[i + 1];
  return slab + (u64)(entry & 0xffff) * piece;
}

DEVICE void gather(Elem* v, GLOBAL Elem* const* slabs, const GLOBAL uint* list, uint piece) {
  EACH(d, OUTER_RADIX) {
    const uint entry = list[d * MID_RADIX * INNER_RADIX];
    v[d] = entry == NOTHING ? zero() : loadOnce(locate(slabs, entry, piece), 0, 0);
  }
}

// Where a thread's butterflies lie, and their steps through the roots of order LENGTH.
typedef struct {
  Stage outer, mid, inner;
  uint outerAt, midAt, innerAt;
  uint midStep, innerStep;
} Route;

DEVICE Route findRoute(void) {
  const uint point = threadIndex() % POINTS, me = threadIndex() / POINTS;
  const uint row = me / INNER_RADIX, column = me % INNER_RADIX;
  Route route;
  route.outer = stage(OUTER_RADIX, 1, POINTS * LENGTH / OUTER_RADIX, POINTS * MID_RADIX * INNER_PITCH);
  route.mid = stage(MID_RADIX, 1, POINTS * LENGTH / MID_RADIX, POINTS * INNER_PITCH);
  route.inner = stage(INNER_RADIX, 1, GROUP_SIZE, POINTS);
  route.midStep = row * INNER_RADIX;
  route.innerStep = me / MID_RADIX + me % MID_RADIX * OUTER_RADIX;
  route.outerAt = point + POINTS * (row * INNER_PITCH + column);
  route.midAt = point + POINTS * (row * MID_RADIX * INNER_PITCH + column);
  route.innerAt = point + POINTS * me * INNER_PITCH;
  if (MID_RADIX == 1) {  // the inner stage then exchanges with the outer one
    route.mid = route.outer;
    route.midAt = route.outerAt;
  }
  return route;
}

DEVICE void rootStage(bool inverse, Elem* v, Stage s, uint step, const GLOBAL Factor* roots) {
  Factor w[OUTER_RADIX];
  roots += opaque(0);
  EACH(d, s.radix - 1) w[d + 1] = roots[(d + 1) * step];
  runStage(inverse, v, s, w);
}

DEVICE void forward(Elem* v, LOCAL Slice* shared, Route route, const GLOBAL Factor* roots) {
  if (takesPart(route.outer)) dft(v, OUTER_RADIX);
  if (MID_RADIX > 1) {
    exchange(v, shared, route.outer, route.outerAt, route.mid, route.midAt, GROUP_SIZE);
    if (takesPart(route.mid)) rootStage(false, v, route.mid, route.midStep, roots);
  }
  exchange(v, shared, route.mid, route.midAt, route.inner, route.innerAt, GROUP_SIZE);
  rootStage(false, v, route.inner, route.innerStep, roots);
}

DEVICE void inverse(Elem* v, LOCAL Slice* shared, Route route, const GLOBAL Factor* roots) {
  rootStage(true, v, route.inner, route.innerStep, roots);
  exchange(v, shared, route.inner, route.innerAt, route.mid, route.midAt, GROUP_SIZE);
  if (MID_RADIX > 1) {
    if (takesPart(route.mid)) rootStage(true, v, route.mid, route.midStep, roots);
    exchange(v, shared, route.mid, route.midAt, route.outer, route.outerAt, GROUP_SIZE);
  }
  if (takesPart(route.outer)) inverseDft(v, OUTER_RADIX);
}

// `lists` holds LENGTH taps, inputs and outputs, one list after the other. The slabs are interleaved in pieces.
KERNEL(GROUP_SIZE)
correlate(const GLOBAL uint* lists, const GLOBAL Factor* RESTRICT roots, uint firstGroup, uint points, uint piece,
          uint stride, uint lastStride, SLAB_PARAMETERS) {
  LOCAL_ARRAY(Slice, shared, LOCAL_BYTES / sizeof(Slice));
  const Route route = findRoute();
  const uint point = (firstGroup + groupIndex()) * POINTS + threadIndex() % POINTS;
  const bool moves = takesPart(route.outer) && point < points;
  GLOBAL Elem* slabs[SLABS] = {SLAB_NAMES};
  EACH(i, SLABS) slabs[i] += (u64)(point / piece) * (i + 1 < SLABS ? stride : lastStride) + point % piece;
  lists += threadIndex() / POINTS;

  Elem taps[OUTER_RADIX], v[OUTER_RADIX];
  EACH(d, OUTER_RADIX) taps[d] = v[d] = zero();
  awaitEarlierKernels();
  if (moves) {
    gather(taps, slabs, lists, piece);
    gather(v, slabs, lists + LENGTH, piece);
  }
  forward(taps, shared, route, roots);
  syncGroup();
  forward(v, shared, route, roots);
  EACH(d, INNER_RADIX) v[d] = mul(reduce(v[d]), scaleBy(fromTable(INVERSE_LENGTH[0]), taps[d]));
  inverse(v, shared, route, roots + BACKWARD_ROOTS);

  if (!moves) return;
  EACH(d, OUTER_RADIX) {
    const uint entry = lists[2 * LENGTH + d * MID_RADIX * INNER_RADIX];
    if (entry != NOTHING) storeOnce(locate(slabs, entry, piece), 0, 0, reduce(v[d]), false, false);
  }
}
