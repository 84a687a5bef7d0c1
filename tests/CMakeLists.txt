find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)

ballast_precompiled(test_headers Eigen/Core gmock/gmock.h LIBRARIES Eigen3::Eigen GTest::gmock)
target_compile_options(test_headers PRIVATE -O1)

# ballast_tests(NAME FOLDERS... LIBRARIES ...): the program NAME_tests, from every *_test.cpp in those folders.
function(ballast_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND "/*_test.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} GTest::gmock_main)
  target_compile_options(${name}_tests PRIVATE -O1)
  ballast_reuse(test_headers ${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
endfunction()

ballast_tests(core core/base core/settings core/market core/solve core/forecast core/mandate core/allocate core/trade core/strategy core/evaluate LIBRARIES ballast_evaluate)
ballast_tests(learn core/learn LIBRARIES ballast_evaluate torch)

if(NOT BALLAST_CORE_ONLY)
  find_package(libpqxx REQUIRED)
  ballast_tests(service core/store core/service server LIBRARIES ballast_api ballast_proto ballast_stack libpqxx::pqxx)
  target_sources(service_tests PRIVATE support/database.cpp)
  ballast_tests(client client LIBRARIES ballast_files)
  target_compile_definitions(client_tests PRIVATE "BALLAST_BROKER_FILES=\"${CMAKE_CURRENT_SOURCE_DIR}/brokers\"")
  # Prints the learners' features, for tests/system to compare with the Python baselines'.
  add_executable(print_features tools/print_features.cpp)
  target_link_libraries(print_features PRIVATE ballast_files ballast_learn)
endif()
