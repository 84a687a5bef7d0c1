# What every target of the project's own code is compiled with.
add_library(ballast_options INTERFACE)
target_include_directories(ballast_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(ballast_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers -fno-math-errno
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic -Wno-maybe-uninitialized -Wno-shadow -Wshadow=local>
  $<$<BOOL:${BALLAST_WERROR}>:-Werror>)
target_compile_definitions(ballast_options INTERFACE "BALLAST_VERSION=\"${PROJECT_VERSION}\"")
target_link_options(ballast_options INTERFACE LINKER:--as-needed)

# ballast_precompiled(NAME HEADER... [LIBRARIES ...]): a precompiled header that several targets share. Parsing these
# headers is otherwise a third or more of the time that a file takes. clang-tidy reads each file without it, and so
# still finds a missing include.
function(ballast_precompiled name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp" CONTENT "")
  add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE ballast_options ${arg_LIBRARIES})
  foreach(header IN ITEMS algorithm chrono cmath format functional map memory mutex optional set span string vector
                          ${arg_UNPARSED_ARGUMENTS})
    target_precompile_headers(${name} PRIVATE <${header}>)
  endforeach()
endfunction()

# ballast_reuse(PRECOMPILED TARGET...)
function(ballast_reuse precompiled)
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
  endforeach()
endfunction()

# ballast_library(NAME FOLDER [DEPENDENCY...] [WITHOUT SUBFOLDER...]): ballast_NAME, from every source file in and below
# FOLDER but main.cpp and those of the SUBFOLDERs, which are libraries of their own.
function(ballast_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" WITHOUT)
  foreach(subfolder IN LISTS arg_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "/${folder}/${subfolder}/")
  endforeach()
  add_library(ballast_${name} STATIC ${sources})
  target_link_libraries(ballast_${name} PUBLIC ballast_options ${arg_UNPARSED_ARGUMENTS})
endfunction()

# ballast_embed(TARGET FUNCTION FILE...): builds the files into TARGET, where ballast::FUNCTION() returns them as
# declared in core/base/embedded.h.
function(ballast_embed target function)
  set(arrays "")
  set(entries "")
  set(index 0)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(APPEND arrays "static const unsigned char file_${index}[] = {\n#embed \"${file}\"\n};\n")
    string(APPEND entries "{\"${name}\", {reinterpret_cast<const char*>(file_${index}), sizeof file_${index}}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT "#include \"core/base/embedded.h\"
${arrays}
namespace ballast {
EmbeddedFiles ${function}() { return {${entries}}; }
}
")
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS -Wno-c++26-extensions SKIP_PRECOMPILE_HEADERS ON)
endfunction()
