find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(gRPC CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog REQUIRED)

ballast_library(common common ballast_service ballast_proto_objects)
target_link_libraries(ballast_common PRIVATE spdlog::spdlog CLI11::CLI11 nlohmann_json::nlohmann_json)

execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
execute_process(COMMAND git rev-parse --path-format=absolute --git-path logs/HEAD WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                OUTPUT_VARIABLE head_log OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS "${head_log}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${head_log}")
endif()
set_source_files_properties(common/build.cpp PROPERTIES COMPILE_DEFINITIONS "BALLAST_COMMIT=\"${commit}\"")
target_link_libraries(ballast_common PRIVATE ballast_simd)

ballast_library(metrics metrics ballast_service prometheus-cpp::pull)
ballast_library(background background ballast_common)
ballast_library(api api ballast_background ballast_metrics ballast_proto_objects)
add_executable(ballast-server main.cpp listeners.cpp)
target_link_libraries(ballast-server PRIVATE ballast_api ballast_proto gRPC::grpc++_reflection)

add_executable(ballast-trainer trainer/main.cpp)
target_link_libraries(ballast-trainer PRIVATE ballast_common ballast_proto)

ballast_precompiled(grpc_headers Eigen/Core grpcpp/grpcpp.h google/protobuf/map_field.h LIBRARIES Eigen3::Eigen gRPC::grpc++)
ballast_reuse(grpc_headers ballast_common ballast_background ballast_api ballast-server ballast-trainer)

install(TARGETS ballast-server ballast-trainer)
