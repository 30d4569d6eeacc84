#include "device/cuda_api.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "base/system/system.h"
#include "device/driver.h"

namespace nightjar {
namespace {

std::optional<CudaApi> loadCudaApi() {
  const SharedLibrary library(cudaDriverLibrary());
  CudaApi api{};
  bool complete = true;
  const auto find = [&](auto& function, const char* name) { complete = library.find(function, name) && complete; };
  find(api.init, "cuInit");
  find(api.driverGetVersion, "cuDriverGetVersion");
  find(api.getErrorName, "cuGetErrorName");
  find(api.deviceGetCount, "cuDeviceGetCount");
  find(api.deviceGet, "cuDeviceGet");
  find(api.deviceGetName, "cuDeviceGetName");
  find(api.deviceGetUuid, "cuDeviceGetUuid_v2");
  find(api.deviceGetAttribute, "cuDeviceGetAttribute");
  find(api.deviceTotalMem, "cuDeviceTotalMem_v2");
  find(api.primaryCtxRetain, "cuDevicePrimaryCtxRetain");
  find(api.primaryCtxRelease, "cuDevicePrimaryCtxRelease_v2");
  find(api.ctxSetCurrent, "cuCtxSetCurrent");
  find(api.streamCreate, "cuStreamCreate");
  find(api.streamDestroy, "cuStreamDestroy_v2");
  find(api.eventCreate, "cuEventCreate");
  find(api.eventRecord, "cuEventRecord");
  find(api.eventQuery, "cuEventQuery");
  find(api.eventDestroy, "cuEventDestroy_v2");
  find(api.moduleLoadData, "cuModuleLoadData");
  find(api.moduleUnload, "cuModuleUnload");
  find(api.moduleGetFunction, "cuModuleGetFunction");
  find(api.funcGetAttribute, "cuFuncGetAttribute");
  find(api.funcSetAttribute, "cuFuncSetAttribute");
  find(api.launchKernelEx, "cuLaunchKernelEx");
  find(api.graphCreate, "cuGraphCreate");
  find(api.graphDestroy, "cuGraphDestroy");
  find(api.graphAddKernelNode, "cuGraphAddKernelNode_v2");
  library.find(api.graphAddDependencies, "cuGraphAddDependencies_v2");
  find(api.graphInstantiate, "cuGraphInstantiateWithFlags");
  find(api.graphExecKernelNodeSetParams, "cuGraphExecKernelNodeSetParams_v2");
  find(api.graphExecDestroy, "cuGraphExecDestroy");
  find(api.graphLaunch, "cuGraphLaunch");
  find(api.memGetInfo, "cuMemGetInfo_v2");
  find(api.memAlloc, "cuMemAlloc_v2");
  find(api.memFree, "cuMemFree_v2");
  find(api.memAllocHost, "cuMemAllocHost_v2");
  find(api.memFreeHost, "cuMemFreeHost");
  find(api.memsetD32Async, "cuMemsetD32Async");
  find(api.memcpyHtoDAsync, "cuMemcpyHtoDAsync_v2");
  find(api.memcpyDtoHAsync, "cuMemcpyDtoHAsync_v2");
  find(api.memcpyDtoDAsync, "cuMemcpyDtoDAsync_v2");
  if (!complete || api.init(0) != 0) return std::nullopt;
  return api;
}

}  // namespace

const CudaApi* CudaApi::get() {
  static const std::optional<CudaApi> api = loadCudaApi();
  return api ? &*api : nullptr;
}

std::optional<Nvrtc> Nvrtc::find(int driverMajor, u32 architecture) {
  for (int major = driverMajor; major >= 12; --major) {
    for (const fs::path& folder : nvrtcFolders()) {
      if (Nvrtc nvrtc; nvrtc.load(folder, major, architecture)) return nvrtc;
    }
  }
  return std::nullopt;
}

bool Nvrtc::load(const fs::path& folder, int release, u32 architecture) {
  const SharedLibrary library(folder / nvrtcLibrary(release));
  int (*getVersion)(int*, int*) = nullptr;
  int (*countArchitectures)(int*) = nullptr;
  int (*getArchitectures)(int*) = nullptr;
  int major = 0;
  int minor = 0;
  int count = 0;
  if (!(library.find(getVersion, "nvrtcVersion") && library.find(countArchitectures, "nvrtcGetNumSupportedArchs") &&
        library.find(getArchitectures, "nvrtcGetSupportedArchs") &&
        library.find(createProgram_, "nvrtcCreateProgram") && library.find(destroyProgram_, "nvrtcDestroyProgram") &&
        library.find(compileProgram_, "nvrtcCompileProgram") && library.find(getLogSize_, "nvrtcGetProgramLogSize") &&
        library.find(getLog_, "nvrtcGetProgramLog") && library.find(getCubinSize_, "nvrtcGetCUBINSize") &&
        library.find(getCubin_, "nvrtcGetCUBIN") && getVersion(&major, &minor) == 0 &&
        countArchitectures(&count) == 0)) {
    return false;
  }
  // NVRTC opens this by its bare name, which finds it outside the search path only if it is loaded already.
  const SharedLibrary builtins(folder / nvrtcBuiltinsLibrary(major, minor));
  version_ = fmt::format("{}.{}", major, minor);
  std::vector<int> known(static_cast<std::size_t>(count));
  const bool hasMaxnreg = std::pair(major, minor) >= std::pair(12, 4);
  return hasMaxnreg && getArchitectures(known.data()) == 0 &&
         std::ranges::count(known, static_cast<int>(architecture)) != 0;
}

std::string Nvrtc::compile(const std::string& text, const std::string& options, std::string* log) const {
  std::istringstream stream(options);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  std::vector<const char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](const std::string& word) { return word.c_str(); });

  void* program = nullptr;
  int status = createProgram_(&program, text.c_str(), "kernels", 0, nullptr, nullptr);
  if (status == 0) status = compileProgram_(program, static_cast<int>(pointers.size()), pointers.data());
  const auto fetch = [&](auto getSize, auto get) {
    std::size_t size = 0;
    getSize(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
  };
  const std::string messages =
      fetch(getLogSize_, getLog_).c_str();  // NOLINT(readability-redundant-string-cstr): ends in 0
  std::string code = status == 0 ? fetch(getCubinSize_, getCubin_) : "";
  destroyProgram_(&program);
  if (status != 0) throw BuildFailure(fmt::format("{}\nNVRTC error {}", messages, status));
  if (log != nullptr) *log = messages;
  return code;
}

std::string Nvrtc::optionsFor(u32 architecture) { return fmt::format("-arch=sm_{} --fmad=false", architecture); }

}  // namespace nightjar
