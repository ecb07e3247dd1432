# Writes the `PassTable` record of Passes.td, which is C, to OUTPUT.
execute_process(COMMAND ${TBLGEN} -dump-json -I ${INCLUDES} ${INPUT} OUTPUT_VARIABLE records
                COMMAND_ERROR_IS_FATAL ANY)
string(JSON text GET "${records}" PassTable text)
file(WRITE ${OUTPUT} "${text}")
