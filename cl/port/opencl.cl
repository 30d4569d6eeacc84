// The words that kernels use for whatever differs between OpenCL C 1.2 and CUDA; cuda.cl is the twin of this file.
// The back end defines before it NVIDIA_ARCH (90 for sm_90, and 0 for other vendors), INTEL_GPU, MAX_REGISTERS, and the
// LEAST_WAVES that a scheduler then has room for.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

typedef long i64;
typedef ulong u64;

// Intel's compiler of 2022 forgets to unroll the loops of a function that comes before one that it calls, which leaves
// every array in memory. Static functions are put after their callers, and the others stay in their order.
#if INTEL_GPU
#define DEVICE __attribute__((always_inline))
#else
#define DEVICE static inline __attribute__((always_inline))
#endif

#if NVIDIA_ARCH  // its compiler ignores the cap on registers once a kernel states its group size
#define KERNEL(groupSize) kernel void
#elif defined(__AMDGCN__)
#define KERNEL(groupSize) \
  kernel __attribute__((reqd_work_group_size(groupSize, 1, 1), amdgpu_waves_per_eu(LEAST_WAVES))) void
#else
#define KERNEL(groupSize) kernel __attribute__((reqd_work_group_size(groupSize, 1, 1))) void
#endif
#define GLOBAL global
#define LOCAL local
#define RESTRICT restrict
#define TABLE constant
#define IN_TABLE constant
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define LOCAL_ARRAY(type, name, count) local type name[count] ALIGNED(16)  // at most one in a kernel

// With a plain `unroll`, Clang unrolls in part before inlining has made the count a constant, and leaves loops. Within
// a loop that has barriers, PoCL 3.1 builds those wrongly.
#if defined(__clang__) && !NVIDIA_ARCH
#define EACH(i, n) _Pragma("clang loop unroll(full)") for (int i = 0; i < (int)(n); ++i)
#else
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (int)(n); ++i)
#endif

#define STATIC_ASSERT(condition) _Static_assert(condition, #condition)
#define LIES_AT(type, member, offset) (__builtin_offsetof(type, member) == offset)

// Whether a whole group may return before a barrier. OpenCL allows it, but PoCL builds it wrongly, and with NVIDIA's
// it makes a column pass spill so much that a squaring takes 14% longer.
#define MAY_LEAVE_EARLY 0

DEVICE i64 joinHalves(uint low, uint high) { return as_long((uint2)(low, high)); }

DEVICE uint localAddress(const LOCAL void* at) { return (uint)(size_t)at; }

DEVICE uint threadIndex(void) { return (uint)get_local_id(0); }
DEVICE uint groupIndex(void) { return (uint)get_group_id(0); }
DEVICE void syncGroup(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
DEVICE void syncLocalMemory(void) { barrier(CLK_LOCAL_MEM_FENCE); }

DEVICE float2 makeFloat2(float x, float y) { return (float2)(x, y); }

#ifdef cl_khr_fp64
DEVICE double2 makeDouble2(double x, double y) { return (double2)(x, y); }
DEVICE uint lowHalf(double x) { return as_uint2(x).lo; }
DEVICE uint highHalf(double x) { return as_uint2(x).hi; }
DEVICE double fromHalves(uint low, uint high) { return as_double((uint2)(low, high)); }
#endif

// Every kernel calls this before it touches memory that an earlier kernel uses. Here the queue already orders them.
DEVICE void awaitEarlierKernels(void) {}
DEVICE void awaitPreviousKernel(void) {}
DEVICE void admitNextKernel(bool itCanWork) {}
