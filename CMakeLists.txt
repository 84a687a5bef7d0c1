cmake_minimum_required(VERSION 4.4)
project(ballast VERSION 0.1.0 LANGUAGES C CXX)

option(BALLAST_CORE_ONLY "Build only core/ without its store, for a host that has no gRPC or PostgreSQL" OFF)
option(BALLAST_WERROR "Treat compiler warnings as errors" OFF)

option(BUILD_TESTING "Build the tests and the benchmarks" ON)

set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # after that, the libraries that it was built with
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(cmake/Targets.cmake)

# Here and not in core/, since the tests use it too, and since a CUDA build of it enables the language CUDA.
find_package(Torch REQUIRED)
set(CMAKE_CUDA_STANDARD 20) # LibTorch sets it to the C++ standard, and nvcc has no C++23
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared) # the one that LibTorch uses

set(oldest_gcc 16)
if(TARGET torch_cuda)
  set(oldest_gcc 15) # the latest that nvcc takes
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "Ballast needs GCC ${oldest_gcc} or later, and this is ${CMAKE_CXX_COMPILER_VERSION}; ./run installs one.")
endif()

add_subdirectory(core)
if(NOT BALLAST_CORE_ONLY)
  add_subdirectory(proto)
  add_subdirectory(server)
  add_subdirectory(client)
  install(DIRECTORY proto/ballast DESTINATION share/ballast/proto)
  install(DIRECTORY deploy/grafana deploy/prometheus DESTINATION share/ballast)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
