add_executable(plan_time plan_time.c)
target_link_libraries(plan_time PRIVATE dist_planner PkgConfig::JANSSON)
set_target_properties(plan_time PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

# Byte counts do not depend on the machine, so the planner's are a test too.
add_test(NAME traffic_bounds COMMAND ${DIST_PYTHON} -B ${CMAKE_CURRENT_LIST_DIR}/traffic.py
                                     --build ${PROJECT_BINARY_DIR} --planner-only)
