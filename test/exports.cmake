# Fails unless LIBRARY exports exactly the functions that the glob HEADERS declares.
file(GLOB headers ${HEADERS})
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${headers} OUTPUT_VARIABLE text
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "dist(rt|plan)?_[a-z_]+\\(" declared "${text}")
list(TRANSFORM declared REPLACE "\\(" "")
list(REMOVE_ITEM declared dist_register_rules) # users define it
execute_process(COMMAND ${NM} --dynamic --defined-only --format=just-symbols ${LIBRARY}
                OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${text}")
list(FILTER exported EXCLUDE REGEX "^_[^Z]") # the linker's and the sanitizers' own
list(SORT declared)
list(SORT exported)
if(NOT declared STREQUAL exported)
  message(FATAL_ERROR "declared: ${declared}\nexported: ${exported}")
endif()
