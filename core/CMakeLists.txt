# Each folder may include only those above it here.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy REQUIRED)
find_package(highs REQUIRED)
find_package(Threads REQUIRED)

# The instruction sets that Highway's kernels are compiled for; the program picks one when it starts.
add_library(ballast_simd INTERFACE)
target_link_libraries(ballast_simd INTERFACE hwy::hwy)
target_compile_definitions(ballast_simd INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")

ballast_precompiled(eigen_headers Eigen/Core LIBRARIES Eigen3::Eigen)

ballast_library(base base Eigen3::Eigen Threads::Threads)
target_link_libraries(ballast_base PRIVATE ballast_simd)
ballast_library(settings settings ballast_base)
ballast_library(solve solve ballast_base)
target_link_libraries(ballast_solve PRIVATE highs::highs)
ballast_library(market market ballast_base)
ballast_library(forecast forecast ballast_market ballast_solve)
ballast_library(mandate mandate ballast_forecast)
ballast_library(allocate allocate ballast_mandate)
ballast_library(trade trade ballast_mandate)
ballast_reuse(eigen_headers ballast_mandate ballast_allocate ballast_trade)

# core/learn is three libraries, and each calls only those before it: the folders that need no LibTorch; torch/, the only
# folder that includes it; and registry/, which names every learner and is what the rest of Ballast links.
ballast_library(learn_base learn ballast_allocate ballast_settings WITHOUT torch registry)
target_link_libraries(ballast_learn_base PRIVATE ballast_simd)
ballast_library(learn_torch learn/torch ballast_learn_base)
# Without OpenMP, at::parallel_for compiles to a plain loop.
find_package(OpenMP REQUIRED COMPONENTS CXX)
target_link_libraries(ballast_learn_torch PRIVATE torch OpenMP::OpenMP_CXX)
# FindOpenMP finds no runtime library when the toolchain's path has a space in it, so the compiler links its own.
target_link_options(ballast_learn_torch INTERFACE ${OpenMP_CXX_FLAGS})
target_precompile_headers(ballast_learn_torch PRIVATE <ATen/ATen.h> <Eigen/Core> <format> <chrono>)
if(TARGET torch_cuda)
  # The kernels are compiled for the GPUs that TORCH_CUDA_ARCH_LIST names, or else for this host's.
  file(GLOB gpu_kernels CONFIGURE_DEPENDS learn/kernels/gpu/*.cu)
  add_library(ballast_gpu_kernels STATIC ${gpu_kernels})
  target_include_directories(ballast_gpu_kernels PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(ballast_learn_torch PRIVATE ballast_gpu_kernels)
  target_compile_definitions(ballast_learn_torch PRIVATE BALLAST_CUDA)
endif()
ballast_library(learn learn/registry ballast_learn_torch)

ballast_library(strategy strategy ballast_learn ballast_trade)
ballast_library(evaluate evaluate ballast_strategy)
ballast_reuse(eigen_headers ballast_market ballast_forecast ballast_learn_base ballast_learn ballast_strategy ballast_evaluate)

if(NOT BALLAST_CORE_ONLY)
  find_package(libpqxx REQUIRED)
  find_package(PostgreSQL REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(OpenSSL REQUIRED)
  ballast_library(store store ballast_market)
  target_link_libraries(ballast_store PRIVATE libpqxx::pqxx PostgreSQL::PostgreSQL nlohmann_json::nlohmann_json)
  target_precompile_headers(ballast_store PRIVATE <pqxx/pqxx> <chrono> <format>)
  file(GLOB migrations CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/migrations/*.sql")
  ballast_embed(ballast_store migration_files ${migrations})

  ballast_library(service service ballast_evaluate ballast_store)
  target_link_libraries(ballast_service PRIVATE OpenSSL::Crypto)
  ballast_reuse(eigen_headers ballast_service)
endif()
