// Carries between column groups that run at the same time.
//
// Each group has a ticket, and waits only for lower ones, which have already started. Waits are bounded all the same.
// The tiles are cut into CHAINS stretches, which take turns. So ticket t takes the carries of ticket t - CHAINS, which
// has had a head start. The first ticket of a chain only sends, and the last of the chain before does that tile again.
//
// The mailboxes form a ring that is small enough to stay in the cache. A carry has 31 bits in a letter of its own, and
// the rest in one that SHARING carries share. The low bit of every letter changes with each use of its box, so the
// reader needs no fence or flag.
//
// From the prelude: CHAINS, BOXES, SHARING, the LETTERS of a thread, and PATIENCE in polls.
#define TICKETS (TILES + CHAINS)
#define HIGH_BITS (31 / SHARING)

STATIC_ASSERT((LETTERS - INNER_RADIX) * SHARING >= INNER_RADIX);

typedef struct {
  volatile GLOBAL uint* boxes;
  volatile GLOBAL uint* receipts;  // by ticket: the last launch in which all its threads had read their input
  volatile GLOBAL uint* stalled;
  uint ticket;
  uint launch;  // from 1
} Mail;

// The tickets of a launch's residues follow each other. The last to draw resets the counter. `drawn` is room for one
// number.
DEVICE uint drawTicket(GLOBAL uint* counter, LOCAL uint* drawn, uint residues) {
  if (GROUPS_START_IN_ORDER) return groupIndex();
  if (threadIndex() == 0) {
    *drawn = atomic_inc(counter);
    if (*drawn == residues * TICKETS - 1) atomic_add(counter, 0u - residues * TICKETS);
  }
  syncGroup();
  return *drawn;
}

DEVICE bool startsChain(uint ticket) { return ticket < CHAINS; }
DEVICE bool endsChain(uint ticket) { return ticket >= TILES; }

// The first TILES % CHAINS chains have one tile more than the others. The last chain ends where the first one starts.
#define WRAPPING_TICKET (TICKETS - 1 - TILES % CHAINS)
DEVICE uint tileOf(uint ticket) {
  const uint chain = ticket % CHAINS, start = chain * (TILES / CHAINS) + min(chain, (uint)(TILES % CHAINS));
  return ticket == WRAPPING_TICKET ? 0 : start + ticket / CHAINS;
}

// A ticket's own receipt tells which launch this is, so all launches take the same arguments. Each residue of a launch
// has boxes and receipts of its own.
DEVICE Mail openMail(GLOBAL uint* boxes, volatile GLOBAL uint* receipts, GLOBAL uint* stalled, uint residue,
                     uint ticket) {
  boxes += (size_t)residue * ((BOXES + 1) * LETTERS * INNER.threads);
  receipts += residue * TICKETS;
  const Mail mail = {boxes, receipts, stalled, ticket, receipts[ticket] + 1};
  return mail;
}

// Once one thread has given up, the others soon do.
DEVICE bool keepWaiting(Mail mail, uint* polls) {
  if (++*polls % 1024 != 0) return true;
  if (*polls >= PATIENCE) *mail.stalled = 1;
  return !*mail.stalled;
}

DEVICE volatile GLOBAL uint* lettersOf(Mail mail, uint box, uint thread) {
  return mail.boxes + (box * (LETTERS * INNER.threads) + thread);
}

DEVICE uint stampOf(Mail mail, uint ticket) {
  const uint usesPerLaunch = (TILES - 1 - ticket % BOXES) / BOXES + 1;
  return ((mail.launch - 1) * usesPerLaunch + ticket / BOXES + 1) % 2;
}

// A ticket goes on once the previous uses of both its boxes have been read: of the one that it writes, and of the one
// that it reads, where letters from two uses ago would pass for new. The end of a chain writes no box but a tile, which
// the start of the next chain must have read.
//
// This has no branch, or the compiler would wait for the receipts on the spot, and spill to make room for them.
DEVICE bool boxesAreFree(Mail mail) {
  const uint ticket = mail.ticket, earlier = max(ticket, (uint)BOXES) - BOXES;
  const uint writing = mail.receipts[opaque(endsChain(ticket) ? (ticket + 1) % CHAINS : earlier + CHAINS)];
  const uint reading = mail.receipts[earlier];
  return (ticket < BOXES) | ((writing == mail.launch) & (reading == mail.launch));
}

typedef struct {
  volatile GLOBAL uint* box;
  uint stamp;
  uint letters[LETTERS];
} Outbox;

// Comes before all use of the boxes. `clear` is what boxesAreFree said earlier. The end of a chain gets a spare box,
// because with a branch in `send` the compiler would hold all carries at once.
DEVICE void awaitBoxes(Mail mail, bool clear, Outbox* out) {
  for (uint polls = 0; !clear && keepWaiting(mail, &polls);) clear = boxesAreFree(mail);
  const uint box = opaque(endsChain(mail.ticket) ? BOXES : mail.ticket % BOXES);
  out->box = lettersOf(mail, box, threadIndex());
  out->stamp = stampOf(mail, mail.ticket);
  EACH(i, LETTERS) out->letters[i] = 0;
}

DEVICE void putCarry(uint* letters, int d, i64 carry) {
  const int shift = 32 - HIGH_BITS * (d % SHARING + 1);
  const uint mask = ((1u << HIGH_BITS) - 1) << shift;
  uint* const high = &letters[INNER_RADIX + d / SHARING];
  letters[d] = (uint)carry << 1;
  *high = (*high & ~mask) | ((uint)(carry >> 31) << shift & mask);
}

DEVICE i64 carryIn(const uint* letters, int d) {
  const int high = (int)(letters[INNER_RADIX + d / SHARING] << (HIGH_BITS * (d % SHARING))) >> (32 - HIGH_BITS);
  return joinHalves(letters[d], high) >> 1;
}

// Takes the runs in order, and posts each letter once it is full.
DEVICE void send(Outbox* out, int d, i64 carry) {
  const int high = INNER_RADIX + d / SHARING;
  putCarry(out->letters, d, carry);
  out->box[d * INNER.threads] = out->letters[d] | out->stamp;
  if ((d + 1) % SHARING == 0 || d + 1 == INNER_RADIX) out->box[high * INNER.threads] = out->letters[high] | out->stamp;
}

// The carries of the last tile go to tile 0, one row down.
DEVICE void receive(Mail mail, uint* letters) {
  const bool last = mail.ticket == WRAPPING_TICKET;
  const uint sender = last ? (threadIndex() + INNER.threads - 1) % INNER.threads : threadIndex();
  volatile GLOBAL uint* const box = lettersOf(mail, (mail.ticket - CHAINS) % BOXES, sender);
  const uint stamp = opaque(stampOf(mail, mail.ticket - CHAINS));
  uint stale, polls = 0;
  do {
    stale = 0;
    EACH(i, LETTERS) letters[i] = box[i * INNER.threads];
    EACH(i, LETTERS) stale |= letters[i] ^ stamp;
  } while (opaque(stale) % 2 && keepWaiting(mail, &polls));

  if (!last || opaque(threadIndex()) != 0) return;
  i64 above = carryIn(letters, INNER_RADIX - 1);
  EACH(d, INNER_RADIX) {
    const i64 own = carryIn(letters, d);
    putCarry(letters, d, above);
    above = own;
  }
}

// After a barrier that follows `receive`, or at the start of a chain the reading of its tile.
DEVICE void acknowledge(Mail mail) {
  if (threadIndex() == 0) mail.receipts[mail.ticket] = mail.launch;
}
