pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
find_program(DIST_PROTOC protoc-c REQUIRED)
set(CMAKE_C_VISIBILITY_PRESET hidden)

# distrt_proto(TARGET FILE) compiles a .proto of the current directory into the target.
function(distrt_proto target file)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  string(REGEX REPLACE "\\.proto$" ".pb-c" stem ${PROJECT_BINARY_DIR}/${path})
  add_custom_command(OUTPUT ${stem}.c ${stem}.h DEPENDS ${file}
                     COMMAND ${DIST_PROTOC} --c_out=${PROJECT_BINARY_DIR} ${path}
                     WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  target_sources(${target} PRIVATE ${stem}.c ${stem}.h)
endfunction()

# distrt_backend_module(NAME SOURCES...) declares the target distrt_NAME, loaded as back end NAME.
function(distrt_backend_module name)
  add_library(distrt_${name} MODULE ${ARGN})
  set_target_properties(distrt_${name} PROPERTIES PREFIX "" OUTPUT_NAME distrt-${name}
                        C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/distrt)
  target_link_libraries(distrt_${name} PRIVATE distrt_host)
  target_link_options(distrt_${name} PRIVATE
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/runtime/core/module.map)
  set_property(GLOBAL APPEND PROPERTY DISTRT_MODULES distrt_${name})
endfunction()

# The program format: the one part of the runtime that the compiler uses.
file(GLOB sources CONFIGURE_DEPENDS format/*.c)
add_library(distrt_format STATIC ${sources})
distrt_proto(distrt_format format/compute.proto)
distrt_proto(distrt_format format/program.proto)
target_link_libraries(distrt_format PUBLIC dist_core PkgConfig::PROTOBUF_C)

# What back ends share on the host: copies, reductions, memory and deadlines.
file(GLOB sources CONFIGURE_DEPENDS host/*.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(host/fold_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mf16c")
else()
  list(FILTER sources EXCLUDE REGEX "avx2")
endif()
add_library(distrt_host STATIC ${sources})
target_link_libraries(distrt_host PUBLIC distrt_format Threads::Threads m)

# The executor and the built-in back end. Tests link the objects, to reach behind the API.
file(GLOB sources CONFIGURE_DEPENDS core/*.c backends/local/*.c)
add_library(distrt_core OBJECT ${sources})
target_link_libraries(distrt_core PUBLIC distrt_host distrt_routines ${CMAKE_DL_LIBS})

add_library(distrt SHARED)
add_library(Dist::distrt ALIAS distrt)
set_target_properties(distrt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
target_include_directories(distrt PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(distrt PRIVATE distrt_core)

foreach(part compute backends/staged backends/transport backends/mpi backends/nccl)
  add_subdirectory(${part})
endforeach()
