find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Parquet REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(zlib-ng REQUIRED)
find_path(BOOST_HEADERS boost/spirit/home/x3.hpp REQUIRED)
find_program(POSTGRES postgres REQUIRED)
file(GLOB plotly "${BOOST_HEADERS}/../lib/python3*/site-packages/plotly/package_data/plotly.min.js")
if(NOT plotly)
  message(FATAL_ERROR "plotly.min.js was not found; install the packages of environment.yml")
endif()
list(GET plotly 0 plotly)

ballast_library(files files ballast_base)
target_include_directories(ballast_files SYSTEM PRIVATE "${BOOST_HEADERS}")
target_link_libraries(ballast_files PRIVATE zlib-ng::zlib utf8_range::utf8_validity)
target_compile_definitions(ballast_files PRIVATE WITH_GZFILEOP)

ballast_library(stack stack ballast_base)
cmake_path(GET POSTGRES PARENT_PATH postgres_folder)
target_compile_definitions(ballast_stack PRIVATE "BALLAST_POSTGRES_FOLDER=\"${postgres_folder}\"")

ballast_library(report report ballast_files ballast_proto_objects)
target_link_libraries(ballast_report PRIVATE nlohmann_json::nlohmann_json)
ballast_embed(ballast_report report_files "${plotly}" "${CMAKE_CURRENT_SOURCE_DIR}/report/report.html"
              "${CMAKE_CURRENT_SOURCE_DIR}/report/report.css" "${CMAKE_CURRENT_SOURCE_DIR}/report/report.js")

ballast_library(cli cli ballast_report ballast_stack ballast_market ballast_settings CLI11::CLI11 indicators::indicators)
target_link_libraries(ballast_cli PRIVATE nlohmann_json::nlohmann_json)
target_precompile_headers(ballast_cli PRIVATE <chrono> <format> <grpcpp/grpcpp.h> <google/protobuf/map_field.h>)
add_executable(ballast cli/main.cpp)
target_link_libraries(ballast PRIVATE ballast_cli ballast_proto)

# Arrow takes longer to load than a whole call does, so it is a program of its own.
add_executable(ballast-parquet parquet/main.cpp)
target_link_libraries(ballast-parquet PRIVATE ballast_options Parquet::parquet_shared)
add_dependencies(ballast ballast-parquet)

add_custom_target(programs DEPENDS ballast ballast-server ballast-trainer)
install(TARGETS ballast ballast-parquet)
