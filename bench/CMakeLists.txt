# Solves the problems that bench/peers/solvers.py writes, for `./run bench solvers`.
add_executable(time_solver time_solver.cpp)
target_link_libraries(time_solver PRIVATE ballast_allocate)

add_executable(continuous_time continuous_time.cpp)
target_link_libraries(continuous_time PRIVATE ballast_learn)

add_executable(time_training time_training.cpp)
target_link_libraries(time_training PRIVATE ballast_learn)

if(NOT BALLAST_CORE_ONLY)
  add_executable(rounding rounding.cpp)
  target_link_libraries(rounding PRIVATE ballast_strategy ballast_files)
  add_executable(risk risk.cpp)
  target_link_libraries(risk PRIVATE ballast_allocate ballast_files)
  add_executable(gate gate.cpp)
  target_link_libraries(gate PRIVATE ballast_evaluate ballast_files)
  ballast_reuse(eigen_headers rounding risk gate)
endif()

# For `./run bench product`, which loads Eigen as the project compiles it and as compiled for this processor.
find_package(Eigen3 REQUIRED NO_MODULE)
add_executable(time_product time_product.cpp)
target_link_libraries(time_product PRIVATE ballast_base ${CMAKE_DL_LIBS})
foreach(module eigen_portable eigen_native)
  add_library(${module} MODULE eigen_product.cpp)
  target_link_libraries(${module} PRIVATE ballast_options Eigen3::Eigen)
  set_target_properties(${module} PROPERTIES CXX_VISIBILITY_PRESET hidden
                                             LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(time_product ${module})
endforeach()
target_compile_options(eigen_native PRIVATE -march=native)
