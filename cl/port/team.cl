// A barrier for each run of `team` threads, which is a number of whole waves or the group. Teams that need not wait
// for each other drift apart, so that some compute while others use local memory.
DEVICE void syncTeam(int team) {
#if NVIDIA_ARCH >= 70 && !defined(NOTEAM)
  if (team == 32) {
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
    return;
  }
  if (team < GROUP_SIZE) {
    const uint which = threadIndex() / team;
    const uint threads = min((uint)team, (GROUP_SIZE + 31) / 32 * 32 - which * team);
    asm volatile("bar.sync %0, %1;" ::"r"(which + 1), "r"(threads) : "memory");
    return;
  }
#endif
  syncGroup();
}
