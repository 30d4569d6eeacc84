// The twin of opencl.cl for NVRTC, with the OpenCL built-ins that the kernels use.
typedef unsigned char uchar;
typedef unsigned int uint;
typedef long long i64;  // `long` has 32 bits on Windows
typedef unsigned long long u64;

#define DEVICE static __device__ __forceinline__
#define KERNEL(groupSize) extern "C" __global__ void __maxnreg__(MAX_REGISTERS)
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define TABLE static __device__ const
#define IN_TABLE const
#define ALIGNED(bytes) __align__(bytes)
#define LOCAL_ARRAY(type, name, count) type* const name = (type*)localMemory
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (int)(n); ++i)
#define STATIC_ASSERT(condition) static_assert(condition, #condition)
#define LIES_AT(type, member, offset) true  // NVRTC has no offsetof, and lays structures out as OpenCL does
#define MAY_LEAVE_EARLY 1

extern __shared__ ALIGNED(16) uchar localMemory[];

DEVICE uint localAddress(const void* at) { return (uint)__cvta_generic_to_shared(at); }

DEVICE uint threadIndex() { return threadIdx.x; }
DEVICE uint groupIndex() { return blockIdx.x; }
DEVICE void syncGroup() { __syncthreads(); }
DEVICE void syncLocalMemory() { __syncthreads(); }

// From sm_90 on a kernel is launched while the one before it still runs, and waits here until that one has finished.
DEVICE void awaitPreviousKernel() {
#if NVIDIA_ARCH >= 90
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Lets the next kernel start, once all groups of this one have. A kernel that would only wait is not let in after a
// small one, or its groups would crowd onto the idle part of the card.
DEVICE void admitNextKernel(bool itCanWork) {
#if NVIDIA_ARCH >= 90
  uint units;
  asm("mov.u32 %0, %%nsmid;" : "=r"(units));
  if (itCanWork || gridDim.x * blockDim.x > 512 * units) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE void awaitEarlierKernels() {
  awaitPreviousKernel();
  admitNextKernel(false);
}

DEVICE double2 makeDouble2(double x, double y) { return make_double2(x, y); }
DEVICE float2 makeFloat2(float x, float y) { return make_float2(x, y); }
DEVICE uint lowHalf(double x) { return __double2loint(x); }
DEVICE uint highHalf(double x) { return __double2hiint(x); }
DEVICE double fromHalves(uint low, uint high) { return __hiloint2double(high, low); }

DEVICE i64 joinHalves(uint low, uint high) {
  i64 joined;
  asm("mov.b64 %0, {%1, %2};" : "=l"(joined) : "r"(low), "r"(high));
  return joined;
}

#define as_int __float_as_int
#define as_float __int_as_float
#define as_long __double_as_longlong
#define as_double __longlong_as_double
#define atomic_add atomicAdd
#define atomic_inc(at) atomicInc(at, ~0u)
#define atomic_max atomicMax
#define atomic_or atomicOr
#define clz __clz
#define mul_hi __umulhi
