# Finds MLIR and declares the compiler's libraries.

find_program(DIST_LLVM_CONFIG llvm-config-22)
if(DIST_LLVM_CONFIG)
  execute_process(COMMAND ${DIST_LLVM_CONFIG} --prefix OUTPUT_VARIABLE dist_llvm_prefix
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(MLIR CONFIG HINTS ${dist_llvm_prefix})
if(NOT MLIR_FOUND OR NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "The compiler needs MLIR 22. Run `tools/dev setup` to install it, or pass "
                      "-DDIST_BUILD_COMPILER=OFF to build the runtime alone.")
endif()
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# dialect/ and passes/ fill this. Tools and tests that reach behind the public API link it.
add_library(dist_passes OBJECT)
target_link_libraries(dist_passes PRIVATE dist_planner INTERFACE dist_core distrt_format
                      $<TARGET_OBJECTS:dist_planner>)
target_include_directories(dist_passes SYSTEM PUBLIC ${MLIR_INCLUDE_DIRS})

# The archives go by path, because their imported targets pull in all of MLIR statically.
set(dist_capi_archives)
foreach(part IR Interfaces Func Arith Math Tensor Linalg MemRef SCF GPU LLVM Target Transforms
        Conversion RegisterEverything)
  list(APPEND dist_capi_archives ${LLVM_LIBRARY_DIR}/libMLIRCAPI${part}.a)
endforeach()
target_link_libraries(dist_passes PRIVATE "$<LINK_GROUP:RESCAN,${dist_capi_archives}>" MLIR LLVM)

# The public functions are those that include/dist declares, but for the one that users define.
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/dist/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(public)
foreach(header ${headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "dist_[a-z_]+\\(" declared "${text}")
  list(APPEND public ${declared})
endforeach()
list(TRANSFORM public REPLACE "\\(" "")
list(REMOVE_ITEM public dist_register_rules)
set(dist_public_list ${PROJECT_BINARY_DIR}/public.list)
set(version_script ${PROJECT_BINARY_DIR}/public.map)
file(CONFIGURE OUTPUT ${dist_public_list} CONTENT "{ @public@; };\n")
file(CONFIGURE OUTPUT ${version_script} CONTENT "{ global: @public@; local: *; };\n")

add_library(dist_compiler SHARED)
add_library(Dist::compiler ALIAS dist_compiler)
set_target_properties(dist_compiler PROPERTIES OUTPUT_NAME distcompiler EXPORT_NAME compiler
                      VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${version_script})
target_include_directories(dist_compiler INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(dist_compiler PRIVATE dist_passes)
target_link_options(dist_compiler PRIVATE LINKER:--version-script=${version_script})
