option(NIGHTJAR_STATIC "Link the libraries statically, so that the binary moves between machines" OFF)

find_package(Threads REQUIRED)

# A target for a library with this header and these binaries. One that is all headers has none.
function(find_plain_library target header)
  add_library(${target} INTERFACE IMPORTED)
  string(MAKE_C_IDENTIFIER ${header}_FOLDER folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(${target} INTERFACE ${${folder}})
  foreach(name ${ARGN})
    if(NIGHTJAR_STATIC)
      set(name ${CMAKE_STATIC_LIBRARY_PREFIX}${name}${CMAKE_STATIC_LIBRARY_SUFFIX})
    endif()
    find_library(${name}_PATH ${name} REQUIRED)
    target_link_libraries(${target} INTERFACE ${${name}_PATH})
  endforeach()
endfunction()

find_plain_library(CLI11::CLI11 CLI/CLI.hpp)
find_plain_library(fmt::fmt-header-only fmt/format.h)
find_plain_library(nlohmann_json::nlohmann_json nlohmann/json.hpp)
find_plain_library(OpenCL::OpenCL CL/opencl.hpp) # the loader is opened at run time
find_plain_library(gcrypt_libraries gcrypt.h gcrypt gpg-error)
find_plain_library(gmp_libraries gmpxx.h gmpxx gmp)
find_plain_library(primesieve_library primesieve.hpp primesieve)
find_plain_library(zlib_library zlib.h z)
target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY=1)

if(WIN32)
  target_link_libraries(gcrypt_libraries INTERFACE ws2_32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(LINKER:--stack,0x800000) # as on Linux, since drivers' compilers run on our threads
  if(NIGHTJAR_STATIC)
    add_link_options(-static)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_link_options(LINKER:--wrap=_ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_) # see src/base/system/windows.cpp
  endif()

  # Every program needs the manifest, and an object file in a static library would be left out.
  enable_language(RC)
  configure_file(packaging/nightjar.rc.in nightjar.rc @ONLY)
  add_library(resources OBJECT ${PROJECT_BINARY_DIR}/nightjar.rc)
  link_libraries($<TARGET_OBJECTS:resources>)
endif()
