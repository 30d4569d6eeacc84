#include "offline/compilers.h"

#include <cstdlib>
#include <regex>

#include "base/files.h"
#include "base/hash.h"
#include "base/system/system.h"
#include "base/text.h"
#include "device/compiler.h"
#include "device/cuda_api.h"

namespace nightjar {
namespace {

constexpr const char* openclPort = "cl/port/opencl.cl";

std::string contentOf(const fs::path& file) { return readFile(file, 256 * mebibyte); }

// In the folder, where the text is kernels.cl.
void runOn(const std::string& text, const fs::path& folder, const std::string& command) {
  replaceFile(folder / "kernels.cl", text);
  if (std::system(fmt::format("cd '{}' && ({}) >log 2>&1", folder, command).c_str()) != 0)
    throw BuildFailure(contentOf(folder / "log"));
}

// The OpenCL twin of the text is only parsed: NVIDIA's OpenCL compiler comes with its driver alone.
std::string nvidiaReport(const DeviceProfile& card, const Source& source, const fs::path& folder) {
  const u32 architecture = card.nvidiaArchitecture;
  runOn(assemble(source, openclPort, card), folder,
        "clang-19 -cl-std=CL1.2 -w --target=nvptx64-nvidia-nvcl -Dasm=__asm__ -fsyntax-only kernels.cl");
  const auto nvrtc = Nvrtc::find(13, architecture);
  if (!nvrtc) throw BuildFailure(fmt::format("no NVRTC that knows sm_{} was found", architecture));
  std::string log;
  replaceFile(folder / "kernels.cubin", nvrtc->compile(assemble(source, "cl/port/cuda.cl", card),
                                                       Nvrtc::optionsFor(architecture) + " --ptxas-options=-v", &log));
  return log;
}

std::string amdReport(const DeviceProfile& card, const Source& source, const fs::path& folder) {
  runOn(assemble(source, openclPort, card), folder,
        fmt::format("clang-19 -cl-std=CL1.2 -w -O3 --target=amdgcn-amd-amdhsa -mcpu=gfx{:x} "
                    "--rocm-device-lib-path=\"$AMD_BITCODE\" -S kernels.cl && sed -n '/amdhsa.kernels:/,$p' kernels.s",
                    card.amdArchitecture));
  return contentOf(folder / "log");
}

// Its binaries hold a description of their kernels as plain text. The lines on scratch memory are joined.
std::string intelReport(const DeviceProfile& card, const Source& source, const fs::path& folder) {
  runOn(assemble(source, openclPort, card), folder,
        fmt::format("ocloc compile -q -file kernels.cl -device dg2 --format zebin -output kernels -output_no_suffix "
                    "-options '{}' && strings -a kernels | sed '/usage:/{{N;s/\\n//}}'",
                    openclOptions(card, source.maxRegisters)));
  return contentOf(folder / "log");
}

// How a report is read, line by line: a name starts a kernel, and the largest of each figure after it is the kernel's.
struct Format {
  std::regex name, registers, spillBytes, waveSize;
};

Format formatOf(Vendor vendor) {
  using R = std::regex;
  if (vendor == Vendor::nvidia)
    return {
        R(R"(Compiling entry function '(\w+)')"), R(R"(Used (\d+) registers)"), R(R"((\d+) bytes stack frame)"), {}};
  if (vendor == Vendor::amd) {
    return {R(R"(^    \.name: +(\w+))"), R(R"(\.vgpr_count: +(\d+))"), R(R"(\.private_segment_fixed_size: +(\d+))"),
            R(R"(\.wavefront_size: +(\d+))")};
  }
  return {R(R"(^  - name: +(\w+))"), R(R"(grf_count: +(\d+))"), R(R"(usage: +\w+ +size: +(\d+))"),
          R(R"(simd_size: +(\d+))")};
}

std::map<std::string, CompiledKernel> kernelsIn(const std::string& report, const DeviceProfile& card) {
  const Format format = formatOf(card.vendor);
  std::map<std::string, CompiledKernel> kernels;
  CompiledKernel* kernel = nullptr;
  for (const std::string_view view : splitLines(report)) {
    const std::string line(view);
    std::smatch match;
    if (std::regex_search(line, match, format.name)) kernel = &kernels[match[1]];
    const auto take = [&](const std::regex& pattern, u32 CompiledKernel::*figure) {
      if (kernel != nullptr && std::regex_search(line, match, pattern))
        kernel->*figure = std::max(kernel->*figure, parseNumber<u32>(match.str(1)).value());
    };
    take(format.registers, &CompiledKernel::registers);
    take(format.spillBytes, &CompiledKernel::spillBytes);
    take(format.waveSize, &CompiledKernel::waveSize);
  }
  for (auto& [name, each] : kernels) {
    if (each.waveSize == 0) each.waveSize = card.unit.waveSize;
    if (card.vendor == Vendor::intel) each.spillBytes /= each.waveSize;  // it counts a whole wave's
  }
  return kernels;
}

}  // namespace

std::map<std::string, CompiledKernel> compileOffline(const DeviceProfile& card, const Source& source,
                                                     const fs::path& folder) {
  const bool nvidia = card.vendor == Vendor::nvidia;
  Hash hash = Hash::sha3();
  hash.add(fmt::format("{:x}", card.amdArchitecture)).add(assemble(source, openclPort, card));
  if (nvidia) hash.add(assemble({}, "cl/port/cuda.cl", card));
  const fs::path own = folder / toHex(hash.digest().substr(0, 8));
  if (!pathExists(own / "report")) {
    createFolder(own);
    replaceFile(own / "report", nvidia                       ? nvidiaReport(card, source, own)
                                : card.vendor == Vendor::amd ? amdReport(card, source, own)
                                                             : intelReport(card, source, own));
  }
  return kernelsIn(contentOf(own / "report"), card);
}

}  // namespace nightjar
