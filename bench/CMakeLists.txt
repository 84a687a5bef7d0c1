# Solves the problems that bench/peers/solvers.py writes, for `./run bench solvers`.
add_executable(time_solver time_solver.cpp)
target_link_libraries(time_solver PRIVATE ballast_allocate)
