dist_unit_test(files_test SOURCES files_test.c LIBS dist_run_files)
dist_unit_test(outputs_test SOURCES outputs_test.c LIBS dist_tools_common)
