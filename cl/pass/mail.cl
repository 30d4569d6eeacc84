// Carries between column groups that run at the same time.
//
// Groups draw tickets, and ticket t takes the carries of ticket t - 1, so each waits only for a group that has already
// started. Waits are bounded all the same. The mailboxes form a ring that is small enough to stay in the cache.
//
// A carry has 31 bits in a letter of its own, and the rest in one that SHARING carries share. The low bit of every
// letter changes with each use of its box, so the reader needs no fence or flag.
//
// From the prelude: BOXES, SHARING, and PATIENCE in polls.
#define LETTERS (INNER_RADIX + (INNER_RADIX + SHARING - 1) / SHARING)
#define HIGH_BITS (31 / SHARING)

typedef struct {
  volatile GLOBAL uint* boxes;
  volatile GLOBAL uint* receipts;  // by ticket: the last launch in which all its threads had their carries
  volatile GLOBAL uint* stalled;
  uint launch;  // from 1, and round again
} Mail;

// The counter has the ticket in its low bits and counts launches in the rest, so all launches take the same arguments.
#define TICKET_RANGE (1u << 20)

DEVICE uint drawTicket(GLOBAL uint* counter) {
  const uint drawn = atomic_inc(counter);
  if (drawn % TICKET_RANGE == TILES) atomic_add(counter, TICKET_RANGE - (TILES + 1));
  return drawn;
}

// Once one thread has given up, the others soon do.
DEVICE bool keepWaiting(Mail mail, uint* polls) {
  if (++*polls % 1024 != 0) return true;
  if (*polls >= PATIENCE) *mail.stalled = 1;
  return !*mail.stalled;
}

DEVICE volatile GLOBAL uint* boxOf(Mail mail, uint ticket) {
  return mail.boxes + ticket % BOXES * (LETTERS * INNER.threads);
}

DEVICE uint stampOf(Mail mail, uint ticket) {
  const uint usesPerLaunch = (TILES - 1 - ticket % BOXES) / BOXES + 1;
  return ((mail.launch - 1) * usesPerLaunch + ticket / BOXES + 1) % 2;
}

// A ticket goes on once the previous uses of both its boxes have been read: of the one that it writes, and of the one
// that it reads, where letters from two uses ago would pass for new. The last ticket writes no box but tile 0, which
// ticket 0 has read once ticket 1 has its carries.
DEVICE bool boxesAreFree(Mail mail, uint ticket) {
  if (ticket < BOXES) return true;
  const uint writing = mail.receipts[ticket == TILES ? 1 : ticket - BOXES + 1];
  const uint reading = mail.receipts[max(ticket - BOXES, 1u)];
  return writing == mail.launch && reading == mail.launch;
}

// Comes before `receive`. `clear` is what boxesAreFree said earlier.
DEVICE void send(Mail mail, uint ticket, const long* carries, bool clear) {
  for (uint polls = 0; !clear && keepWaiting(mail, &polls);) clear = boxesAreFree(mail, ticket);
  if (ticket == TILES) return;
  uint letters[LETTERS];
  EACH(i, LETTERS) letters[i] = stampOf(mail, ticket);
  EACH(d, INNER_RADIX) {
    letters[d] |= (uint)carries[d] << 1;
    const uint high = (uint)(carries[d] >> 31) & ((1u << HIGH_BITS) - 1);
    letters[INNER_RADIX + d / SHARING] |= high << (32 - HIGH_BITS * (d % SHARING + 1));
  }
  EACH(i, LETTERS) boxOf(mail, ticket)[i * INNER.threads + threadIndex()] = letters[i];
}

// The carries of the last tile go to tile 0, one row down.
DEVICE void receive(Mail mail, uint ticket, long* carries) {
  const bool last = ticket == TILES;
  const uint sender = last ? (threadIndex() + INNER.threads - 1) % INNER.threads : threadIndex();
  uint letters[LETTERS], stale, polls = 0;
  do {
    stale = 0;
    EACH(i, LETTERS) letters[i] = boxOf(mail, ticket - 1)[i * INNER.threads + sender];
    EACH(i, LETTERS) stale |= letters[i] ^ stampOf(mail, ticket - 1);
  } while (stale % 2 && keepWaiting(mail, &polls));

  EACH(d, INNER_RADIX) {
    const long high = (int)(letters[INNER_RADIX + d / SHARING] << (HIGH_BITS * (d % SHARING))) >> (32 - HIGH_BITS);
    carries[d] = (long)((ulong)high << 31) | (letters[d] >> 1);
  }
  if (last && threadIndex() == 0) {
    const long wrapped = carries[INNER_RADIX - 1];
    EACH(d, INNER_RADIX - 1) carries[INNER_RADIX - 1 - d] = carries[INNER_RADIX - 2 - d];
    carries[0] = wrapped;
  }
}

// After a barrier that follows `receive`.
DEVICE void acknowledge(Mail mail, uint ticket) {
  if (threadIndex() == 0) mail.receipts[ticket] = mail.launch;
}
