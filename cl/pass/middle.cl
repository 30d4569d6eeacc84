// One more stage of the row transform, through global memory, for rows that are too long for a group. It cuts each
// row into MIDDLE rows of LENGTH points.
//
// From the prelude: GROUP_SIZE, HEIGHT, MIDDLE, LENGTH, and ODD_MIDDLE: whether the way back has twiddles of its own,
// as cl/pass/row_twiddles.cl explains.
DEVICE void middle(bool inverse, GLOBAL Elem* data, const GLOBAL Elem* RESTRICT twiddles) {
  // Threads follow the order of memory: `stride` consecutive elements are the first LENGTH columns of some pairs.
  const uint me = groupIndex() * GROUP_SIZE + threadIndex(), stride = place(0, 0, LENGTH);
  awaitEarlierKernels();
  if (me >= HEIGHT * LENGTH) return;
  data += me / stride * (MIDDLE * stride) + me % stride;
  twiddles += me / stride * (2 * TILE_PAIRS) + me / COLUMNS % (2 * TILE_PAIRS);

  Elem v[MIDDLE];
  EACH(d, MIDDLE) v[d] = loadOnce(data + d * stride);
  if (inverse) inverseDft(v, MIDDLE);
  if (inverse && ODD_MIDDLE) {
    twiddles += MIDDLE * HEIGHT;
    v[0] = scale(realOf(*twiddles, false), v[0]);
  }
  EACH(d, MIDDLE - 1) v[d + 1] = mul(v[d + 1], conjugateIf(inverse, twiddles[(d + 1) * HEIGHT]));
  if (!inverse) dft(v, MIDDLE);
  EACH(d, MIDDLE) storeOnce(data + d * stride, v[d], false, false);
}

KERNEL(GROUP_SIZE) forwardMiddle(GLOBAL Elem* data, const GLOBAL Elem* RESTRICT twiddles) {
  middle(false, data, twiddles);
}

KERNEL(GROUP_SIZE) inverseMiddle(GLOBAL Elem* data, const GLOBAL Elem* RESTRICT twiddles) {
  middle(true, data, twiddles);
}
