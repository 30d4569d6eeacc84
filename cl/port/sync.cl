// How the threads of a group, and the groups of a launch, can wait for each other.

// NVIDIA's cards start groups in the order of their indices, as its own library CUB assumes in its scans. Where that
// failed, a wait would run out and the job would go on with the conforming kernels.
#ifndef GROUPS_START_IN_ORDER
#define GROUPS_START_IN_ORDER (NVIDIA_ARCH != 0)
#endif

// A barrier that orders local memory alone, for each run of `width` threads, which is 32 or the group. Waves that need
// not wait for each other drift apart, so that some compute while others use local memory.
DEVICE void syncThreads(int width) {
#if NVIDIA_ARCH >= 70
  if (width == 32) {
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
    return;
  }
#endif
  syncLocalMemory();
}
