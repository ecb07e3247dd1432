add_library(plan_test_support OBJECT cases.c oracle.c simulator.c)
target_link_libraries(plan_test_support PUBLIC PkgConfig::CHECK)

foreach(name layout memory property rules user_rules)
  dist_unit_test(plan_${name}_test SOURCES ${name}_test.c LIBS plan_test_support dist_planner)
endforeach()
target_link_options(plan_memory_test PRIVATE
                    LINKER:--wrap=dist_pool_alloc,--wrap=dist_pool_copy,--wrap=dist_pool_grow)
