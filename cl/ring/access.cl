// Elements in global memory. The array and the spectra are touched by these functions alone.
//
// Each part of an element has a plane of its own, so that a program for one part reads nothing of the others.
//
// From the prelude: SLICES, of an element; FIRST_SLICES, of its first part, which alone may have two; and PLANE_POINTS.
typedef Elem Factor;  // an element as `factorOf` gives it and as tables hold it: ready to multiply others by

STATIC_ASSERT(sizeof(Elem) == SLICES * sizeof(Slice));

DEVICE Elem zero(void) {
  const Real none = {0};
  return elem(none, none);
}

DEVICE Elem fromTable(IN_TABLE Slice* slices) {
  Elem a = zero();
  EACH(which, SLICES) setSlice(&a, which, slices[which]);
  return a;
}

// Point `first` + `offset`. The offset is mostly a constant, which then joins the instruction.
DEVICE GLOBAL Slice* sliceAt(const GLOBAL Elem* planes, uint first, size_t offset, int which) {
  if (FIRST_SLICES == 2 && which < 2) return (GLOBAL Slice*)((GLOBAL Twin*)planes + first + offset);
  return (GLOBAL Slice*)planes + first + (offset + (size_t)which * PLANE_POINTS);
}

DEVICE Elem loadOnce(const GLOBAL Elem* planes, uint first, size_t offset) {
  Elem value = zero();
  if (FIRST_SLICES == 2) {
    const Twin twin = loadTwin((GLOBAL Twin*)sliceAt(planes, first, offset, 0));
    setSlice(&value, 0, twin.x);
    setSlice(&value, 1, twin.y);
  }
  EACH(which, SLICES) {
    if (FIRST_SLICES == 1 || which >= 2) setSlice(&value, which, loadSlice(sliceAt(planes, first, offset, which)));
  }
  return value;
}

DEVICE void storeOnce(GLOBAL Elem* planes, uint first, size_t offset, Elem value, bool streaming, bool keep) {
  const Twin twin = {sliceOf(value, 0), sliceOf(value, FIRST_SLICES - 1)};
  if (FIRST_SLICES == 2) storeTwin((GLOBAL Twin*)sliceAt(planes, first, offset, 0), twin, streaming, keep);
  EACH(which, SLICES) {
    if (FIRST_SLICES == 1 || which >= 2)
      storeSlice(sliceAt(planes, first, offset, which), sliceOf(value, which), streaming, keep);
  }
}

// For an element of one part. The same thread may read it after awaitCopies.
DEVICE void loadLater(LOCAL Elem* to, const GLOBAL Elem* from, size_t offset) {
  if (SLICES == 2) copyTwinLater((LOCAL Twin*)to, (const GLOBAL Twin*)(from + offset), false);
  if (SLICES == 1) copySliceLater((LOCAL Slice*)to, (const GLOBAL Slice*)(from + offset));
}
