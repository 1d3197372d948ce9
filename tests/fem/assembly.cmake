inv_add_test(test_matrix.4 LABELS fem ranks COMMAND
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:test_matrix>)

# One suite again, with the sources that see hypre's types built for its 64-bit global indices.
inv_find(HYPRE64M OPTIONAL HEADER hypre64m/HYPRE.h LIBRARIES HYPRE64m)
if(TARGET HYPRE64M::HYPRE64M)
  set(sources assembly/hypre assembly/hypre_matrix assembly/parcsr assembly/pattern pde/matrix)
  list(TRANSFORM sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/fem/\\0.c")
  add_executable(test_parcsr64 ${CMAKE_CURRENT_LIST_DIR}/test_parcsr.c ${sources})
  target_include_directories(test_parcsr64 SYSTEM BEFORE PRIVATE ${HYPRE64M_INCLUDE_DIR}/hypre64m)
  target_compile_definitions(test_parcsr64 PRIVATE INV_EXPECT_64_BIT_INDICES)
  target_link_libraries(test_parcsr64 PRIVATE HYPRE64M::HYPRE64M support_fem)
  inv_add_test(test_parcsr64.3 LABELS fem ranks COMMAND
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_parcsr64>)
endif()
