// One launch for many residues, whose arrays lie one after another in a block of memory.
//
// A batch has a few entries, each with the same number of lanes. Lane i of an entry is the i-th array from the entry's
// own. For ECM an entry is a product and a lane is a curve; for tests that share their launches an entry is a test.
//
// From the prelude: ENTRIES, the most of them, which is 1 in the kernels of a single residue; and ARRAY_SLICES.
#define BATCHED (ENTRIES > 1)

typedef struct {
  uint entries, lanes;
  uint overEntries;  // 2^31 / entries, rounded up
  uint array[ENTRIES];
} Batch;

STATIC_ASSERT(sizeof(Batch) == SIZE_Batch);

DEVICE uint residuesOf(Batch batch) { return BATCHED ? batch.entries * batch.lanes : 1; }

// Entries take turns, so that those with the same operands read them at the same time.
DEVICE uint roundOf(Batch batch, uint turn) { return BATCHED ? mul_hi(2 * turn, batch.overEntries) : 0; }
DEVICE uint entryOf(Batch batch, uint turn) { return BATCHED ? turn - roundOf(batch, turn) * batch.entries : 0; }

// To index so small an argument by a variable, NVIDIA's compiler would copy it to slow memory.
DEVICE uint arrayOf(Batch batch, uint entry) {
  uint array = 0;
  EACH(i, ENTRIES) array |= batch.array[i] & -(uint)(i == entry);
  return array;
}

DEVICE GLOBAL Slice* arrayAt(GLOBAL Slice* arrays, uint index) {
  return arrays + (BATCHED ? (u64)index * ARRAY_SLICES : 0);
}

DEVICE GLOBAL Slice* residueAt(GLOBAL Slice* arrays, Batch batch, uint residue) {
  return arrayAt(arrays, arrayOf(batch, entryOf(batch, residue)) + roundOf(batch, residue));
}
