file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
target_sources(dist_passes PRIVATE ${sources})
target_link_libraries(dist_passes PRIVATE PkgConfig::JANSSON ${CMAKE_DL_LIBS})

add_subdirectory(driver)
