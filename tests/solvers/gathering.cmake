# On four ranks, each rank of a gathered level may take the cells of several others.
inv_add_test(test_gathering.4 LABELS fem ranks COMMAND
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:test_gathering>)
inv_add_test(test_gathered_multigrid.4 LABELS solvers ranks COMMAND
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:test_gathered_multigrid>)
