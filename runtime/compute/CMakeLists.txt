# Reading routines needs only the format, so back-end modules can link it too.
add_library(distrt_routines STATIC routines.c device.c)
target_link_libraries(distrt_routines PUBLIC distrt_format)
set_target_properties(distrt_routines PROPERTIES C_VISIBILITY_PRESET hidden)

# Running them on the host. OpenBLAS is loaded when a program needs it, and not linked.
add_library(distrt_cpu STATIC blas.c cpu.c helpers.c native.c)
target_link_libraries(distrt_cpu PUBLIC distrt_routines distrt_host ${CMAKE_DL_LIBS})
set_source_files_properties(blas.c PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(distrt_core PUBLIC distrt_cpu)
