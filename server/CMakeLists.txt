find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog REQUIRED)

ballast_library(service common ballast_evaluate ballast_store ballast_proto_objects)
target_link_libraries(ballast_service PRIVATE spdlog::spdlog CLI11::CLI11)

execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND git rev-parse --path-format=absolute --git-path logs/HEAD WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                OUTPUT_VARIABLE head_log OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS "${head_log}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${head_log}")
endif()
set_source_files_properties(common/build.cpp PROPERTIES COMPILE_DEFINITIONS "BALLAST_COMMIT=\"${commit}\"")
target_link_libraries(ballast_service PRIVATE ballast_simd)

ballast_library(api api ballast_service ballast_proto prometheus-cpp::pull OpenSSL::Crypto gRPC::grpc++_reflection)
add_executable(ballast-server api/main.cpp)
target_link_libraries(ballast-server PRIVATE ballast_api)

ballast_library(trainer trainer ballast_service)
add_executable(ballast-trainer trainer/main.cpp)
target_link_libraries(ballast-trainer PRIVATE ballast_trainer ballast_proto)

ballast_precompiled(grpc_headers Eigen/Core grpcpp/grpcpp.h google/protobuf/map_field.h LIBRARIES Eigen3::Eigen gRPC::grpc++)
ballast_reuse(grpc_headers ballast_service ballast_api ballast_trainer ballast-server ballast-trainer)

install(TARGETS ballast-server ballast-trainer)
