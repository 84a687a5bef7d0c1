find_package(gRPC CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)

file(GLOB own RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS ballast/v1/*.proto)
set(protos ${own} google/rpc/status.proto grpc/health/v1/health.proto)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE messages)
set(services ${own})
list(FILTER services INCLUDE REGEX "_service")
list(TRANSFORM services REPLACE "\\.proto$" ".grpc.pb.cc" OUTPUT_VARIABLE stubs)
list(TRANSFORM messages PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
list(TRANSFORM stubs PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")

add_custom_command(
  OUTPUT ${messages} ${stubs}
  COMMAND protobuf::protoc -I . --cpp_out "${CMAKE_CURRENT_BINARY_DIR}" ${protos}
  COMMAND protobuf::protoc -I . --grpc_out "${CMAKE_CURRENT_BINARY_DIR}"
          "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>" ${services}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS ${protos}
  VERBATIM)
add_custom_target(ballast_generated DEPENDS ${messages} ${stubs})

# An object library, so that the health messages are linked although nothing calls them.
add_library(ballast_proto_objects OBJECT ${messages} ${stubs})
add_dependencies(ballast_proto_objects ballast_generated)
set_source_files_properties(${stubs} PROPERTIES COMPILE_OPTIONS -O1)
target_include_directories(ballast_proto_objects SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ballast_proto_objects PUBLIC gRPC::grpc++ protobuf::libprotobuf)
add_library(ballast_proto INTERFACE)
target_link_libraries(ballast_proto INTERFACE ballast_proto_objects "$<TARGET_OBJECTS:ballast_proto_objects>")
