# Language, warning and output settings for every target in the project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
# This also spells the standard out on the command line, which clang-tidy needs.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Relative paths let a build tree be copied to a machine with a GPU.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Includes are spelled from the project's root; generated headers mirror that in the build tree.
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE DIST_VERSION="${PROJECT_VERSION}")

set(dist_host_flags -Wall -Wextra -fno-semantic-interposition)
if(DIST_WERROR)
  list(APPEND dist_host_flags -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${dist_host_flags}>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes>")

# The C++ glue is left out: instrumented, LLVM's inline allocators poison memory that the prebuilt
# libMLIR then uses.
if(DIST_SANITIZE)
  set(dist_sanitizer_flags -fsanitize=${DIST_SANITIZE} -fno-sanitize-recover=all
      -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${dist_sanitizer_flags}>"
                      # Clang objects to NULL + 0, the end of an empty array.
                      "$<$<COMPILE_LANG_AND_ID:C,Clang>:-fno-sanitize=pointer-overflow>")
  add_link_options(-fsanitize=${DIST_SANITIZE})
endif()
