// OpenCL 1.2's C++ bindings, over a loader library that is opened at run time. So the program starts on a machine
// without one, where it looks as if there were no platform.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "base/error.h"
#include "base/system/system.h"

namespace nightjar {

template <std::size_t Size>
struct OpenclName {
  constexpr OpenclName(const char (&name)[Size]) { std::ranges::copy(name, text.begin()); }
  std::array<char, Size> text{};
};

template <OpenclName Name, class Function>
struct OpenclCall;

template <OpenclName Name, class Result, class... Parameters>
struct OpenclCall<Name, Result(Parameters...)> {
  static Result call(Parameters... arguments) {
    static auto* const function = [] {
      Result (*found)(Parameters...) = nullptr;
      SharedLibrary(openClLibrary()).find(found, Name.text.data());
      return found;
    }();
    if (function != nullptr) return function(arguments...);
    if constexpr (std::is_same_v<Result, cl_int>) return CL_PLATFORM_NOT_FOUND_KHR;
    throw Error(Status::noDevice, "{} is too old: it lacks {}", openClLibrary(), Name.text.data());
  }
};

}  // namespace nightjar

// A function that is used but not listed here fails to link.
#define OPENCL_CALL(name) nightjar::OpenclCall<#name, decltype(::name)>::call
#define clBuildProgram OPENCL_CALL(clBuildProgram)
#define clCreateBuffer OPENCL_CALL(clCreateBuffer)
#define clCreateCommandQueue OPENCL_CALL(clCreateCommandQueue)
#define clCreateContext OPENCL_CALL(clCreateContext)
#define clCreateKernel OPENCL_CALL(clCreateKernel)
#define clCreateProgramWithBinary OPENCL_CALL(clCreateProgramWithBinary)
#define clCreateProgramWithSource OPENCL_CALL(clCreateProgramWithSource)
#define clEnqueueCopyBuffer OPENCL_CALL(clEnqueueCopyBuffer)
#define clEnqueueFillBuffer OPENCL_CALL(clEnqueueFillBuffer)
#define clEnqueueMapBuffer OPENCL_CALL(clEnqueueMapBuffer)
#define clEnqueueMarkerWithWaitList OPENCL_CALL(clEnqueueMarkerWithWaitList)
#define clEnqueueNDRangeKernel OPENCL_CALL(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer OPENCL_CALL(clEnqueueReadBuffer)
#define clEnqueueUnmapMemObject OPENCL_CALL(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer OPENCL_CALL(clEnqueueWriteBuffer)
#define clFinish OPENCL_CALL(clFinish)
#define clFlush OPENCL_CALL(clFlush)
#define clGetDeviceIDs OPENCL_CALL(clGetDeviceIDs)
#define clGetDeviceInfo OPENCL_CALL(clGetDeviceInfo)
#define clGetEventInfo OPENCL_CALL(clGetEventInfo)
#define clGetKernelWorkGroupInfo OPENCL_CALL(clGetKernelWorkGroupInfo)
#define clGetPlatformIDs OPENCL_CALL(clGetPlatformIDs)
#define clGetPlatformInfo OPENCL_CALL(clGetPlatformInfo)
#define clGetProgramBuildInfo OPENCL_CALL(clGetProgramBuildInfo)
#define clGetProgramInfo OPENCL_CALL(clGetProgramInfo)
#define clReleaseCommandQueue OPENCL_CALL(clReleaseCommandQueue)
#define clReleaseContext OPENCL_CALL(clReleaseContext)
#define clReleaseDevice OPENCL_CALL(clReleaseDevice)
#define clReleaseEvent OPENCL_CALL(clReleaseEvent)
#define clReleaseKernel OPENCL_CALL(clReleaseKernel)
#define clReleaseMemObject OPENCL_CALL(clReleaseMemObject)
#define clReleaseProgram OPENCL_CALL(clReleaseProgram)
#define clRetainCommandQueue OPENCL_CALL(clRetainCommandQueue)
#define clRetainContext OPENCL_CALL(clRetainContext)
#define clRetainDevice OPENCL_CALL(clRetainDevice)
#define clRetainEvent OPENCL_CALL(clRetainEvent)
#define clRetainKernel OPENCL_CALL(clRetainKernel)
#define clRetainMemObject OPENCL_CALL(clRetainMemObject)
#define clRetainProgram OPENCL_CALL(clRetainProgram)
#define clSetKernelArg OPENCL_CALL(clSetKernelArg)

#include <CL/opencl.hpp>
