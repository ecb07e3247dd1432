file(GLOB library_sources CONFIGURE_DEPENDS library/*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${library_sources})
add_library(dist_planner OBJECT ${sources})
target_link_libraries(dist_planner PUBLIC dist_core distrt_format)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map)
add_library(distplan SHARED ${library_sources})
add_library(Dist::distplan ALIAS distplan)
set_target_properties(distplan PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1
                      LINK_DEPENDS ${exports})
target_include_directories(distplan PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(distplan PUBLIC distrt PRIVATE dist_planner)
target_link_options(distplan PRIVATE LINKER:--version-script=${exports})
