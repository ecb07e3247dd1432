# The distrt package finds its C libraries in its folder `lib`.

if(NOT SKBUILD)
  # Links, so that PYTHONPATH=build/python runs the source as it is against this build.
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} distrt/*)
  list(FILTER entries EXCLUDE REGEX __pycache__)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/distrt)
  foreach(entry ${entries})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${CMAKE_CURRENT_BINARY_DIR}/${entry} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ../../lib ${CMAKE_CURRENT_BINARY_DIR}/distrt/lib SYMBOLIC)
  return()
endif()

# A wheel holds no links, so each library is installed under its soname alone.
get_property(modules GLOBAL PROPERTY DISTRT_MODULES)
set_property(TARGET distrt distplan PROPERTY VERSION)
set_target_properties(distrt distplan ${modules} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
install(TARGETS distrt distplan LIBRARY DESTINATION distrt/lib NAMELINK_SKIP)
install(TARGETS ${modules} LIBRARY DESTINATION distrt/lib/distrt)

function(carry library soname debian_package)
  find_file(${library}_file ${soname} HINTS ${${library}_LIBDIR} REQUIRED)
  file(REAL_PATH ${${library}_file} file)
  install(PROGRAMS ${file} DESTINATION distrt/lib RENAME ${soname})
  install(FILES /usr/share/doc/${debian_package}/copyright DESTINATION distrt/lib
          RENAME ${soname}.copyright OPTIONAL)
endfunction()
carry(PROTOBUF_C libprotobuf-c.so.1 libprotobuf-c1)
carry(XXHASH libxxhash.so.0 libxxhash0)
