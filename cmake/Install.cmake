# What `cmake --install` and `cpack` deliver. The installed tree can be moved as a whole.

include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/dist-mlir)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Dist)
set(libraries distrt distplan)
set(tools dist-run)
set(pkg_config_files distrt distplan)
set(distplan_requires distrt)
get_property(modules GLOBAL PROPERTY DISTRT_MODULES)

install(FILES runtime/include/distrt.h planner/include/distplan.h TYPE INCLUDE)
if(DIST_BUILD_COMPILER)
  list(APPEND libraries dist_compiler)
  list(APPEND tools dist-opt dist-compile dist-lsp-server)
  list(APPEND pkg_config_files distcompiler)
  install(DIRECTORY include/dist TYPE INCLUDE)
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${tools} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_target_properties(distplan PROPERTIES INSTALL_RPATH $ORIGIN)
# MLIR and MPI may be outside the loader's path.
set_target_properties(${libraries} ${modules} ${tools} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${libraries} ${tools} EXPORT Dist)
if(modules)
  install(TARGETS ${modules} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/distrt)
endif()
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN __pycache__ EXCLUDE)
# The examples import its exporter.
install(DIRECTORY python/distrt DESTINATION ${CMAKE_INSTALL_DOCDIR}/python PATTERN __pycache__ EXCLUDE)

install(EXPORT Dist NAMESPACE Dist:: FILE DistConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(DistConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/DistConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pkg_config_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library ${pkg_config_files})
  set(requires ${${library}_requires})
  configure_file(cmake/library.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Dist maintainers")
set(CPACK_STRIP_FILES ON)
# Debian has an unrelated package called `dist`.
set(CPACK_DEBIAN_PACKAGE_NAME dist-mlir)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# OpenBLAS is loaded on demand, so no binary names it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS llvm-22-tools)
include(CPack)
