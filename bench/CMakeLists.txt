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
  ballast_reuse(eigen_headers rounding)
endif()
