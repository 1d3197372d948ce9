# A locale with a decimal comma, since few machines have one installed. localedef writes it, but
# fails for the categories that it lacks.
set(locales ${PROJECT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
execute_process(COMMAND localedef --force -i ./comma.locale -f ./ascii.charmap ${locales}/comma
                WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/locale OUTPUT_QUIET ERROR_QUIET)
target_compile_definitions(test_host PRIVATE INV_LOCALES="${locales}")
