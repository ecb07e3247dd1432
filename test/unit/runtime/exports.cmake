# Fails unless LIBRARY exports exactly the functions that HEADER declares.
file(READ ${HEADER} text)
string(REGEX MATCHALL "distrt_[a-z_]+\\(" declared "${text}")
list(TRANSFORM declared REPLACE "\\(" "")
execute_process(COMMAND ${NM} --dynamic --defined-only --format=just-symbols ${LIBRARY}
                OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${text}")
list(FILTER exported EXCLUDE REGEX "^_") # the linker's and the sanitizers' own
list(SORT declared)
list(SORT exported)
if(NOT declared STREQUAL exported)
  message(FATAL_ERROR "declared: ${declared}\nexported: ${exported}")
endif()
