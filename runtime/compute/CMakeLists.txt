# Reading routines needs only the format, so back-end modules can link it too.
add_library(distrt_routines STATIC routines.c device.c)
target_link_libraries(distrt_routines PUBLIC distrt_format)
set_target_properties(distrt_routines PROPERTIES C_VISIBILITY_PRESET hidden)
