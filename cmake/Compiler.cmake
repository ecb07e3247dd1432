# Finds MLIR and declares the compiler's two libraries, which dialect/ and passes/ fill.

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

# Layout arithmetic and the reshard rules. They know nothing of MLIR.
add_library(dist_core OBJECT)
target_link_libraries(dist_core PUBLIC m)

# The dialect and the passes.
add_library(dist_compiler SHARED)
add_library(Dist::compiler ALIAS dist_compiler)
set_target_properties(dist_compiler PROPERTIES OUTPUT_NAME distcompiler EXPORT_NAME compiler
                      VERSION ${PROJECT_VERSION} SOVERSION 1)
target_include_directories(dist_compiler INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(dist_compiler SYSTEM PUBLIC "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS}>")
target_link_libraries(dist_compiler PRIVATE dist_core)
target_link_options(dist_compiler PRIVATE LINKER:-Bsymbolic-functions)

# The archives go by path, because their imported targets pull in all of MLIR statically.
set(dist_capi_archives)
foreach(part IR Interfaces Func Arith Math Tensor Linalg MemRef SCF GPU LLVM Target Transforms
        Conversion RegisterEverything)
  list(APPEND dist_capi_archives ${LLVM_LIBRARY_DIR}/libMLIRCAPI${part}.a)
endforeach()
target_link_libraries(dist_compiler PRIVATE "$<LINK_GROUP:RESCAN,${dist_capi_archives}>" MLIR LLVM)
