# inv_target_kernels(<target> <file>...) compiles an application's kernel files into one of its
# targets, for the library's devices, in double precision. The installed package has this too.
#
# The global properties INV_KERNEL_* say how the library was built.
cmake_policy(VERSION 3.21)

function(inv_target_kernels target)
  get_property(headers GLOBAL PROPERTY INV_KERNEL_HEADERS)
  foreach(name VARIANTS GPU_VENDORS CUDA_ARCHITECTURES HIP_ARCHITECTURES)
    get_property(INV_${name} GLOBAL PROPERTY INV_KERNEL_${name})
    set(INV_${name} "${INV_${name}}") # defined, even if it is empty
  endforeach()
  # What the library's own rules read, as this function's variables.
  get_property(PROJECT_VERSION GLOBAL PROPERTY INV_KERNEL_VERSION)
  set(PROJECT_SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR})
  set(PROJECT_BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  set(INV_OWN_KERNELS ON)
  if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Gpu.cmake)
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Kernels.cmake)

  # A target of their own keeps the internal headers off the application's path.
  set(objects ${target}_kernels)
  add_library(${objects} OBJECT)
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${objects} PRIVATE
                             ${headers} $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  inv_add_kernels(${objects} ${target} ${ARGN})
  inv_add_plugins(${target} ${target})
  target_link_libraries(${target} PRIVATE ${objects} m)
endfunction()
