# NVIDIA's wheels, for a machine without a recent nvcc. They need no root.
set(TESSERA_CUDA_WHEELS ${PROJECT_BINARY_DIR}/cuda CACHE PATH "The folder for NVIDIA's wheels, if they are needed")
cmake_path(ABSOLUTE_PATH TESSERA_CUDA_WHEELS BASE_DIRECTORY ${PROJECT_SOURCE_DIR} NORMALIZE)
set(TESSERA_WHEEL_TOOLKIT ${TESSERA_CUDA_WHEELS}/nvidia/cu13)

# Installs them unless the folder has these very versions.
function(tessera_fetch_cuda)
  set(wanted ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cuda-wheels.txt)
  set(installed ${TESSERA_CUDA_WHEELS}/installed.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wanted})
  file(LOCK ${TESSERA_CUDA_WHEELS} DIRECTORY GUARD FUNCTION)
  execute_process(COMMAND ${CMAKE_COMMAND} -E compare_files ${wanted} ${installed} RESULT_VARIABLE differs)
  if(NOT differs)
    return()
  endif()

  message(NOTICE "tessera: installing NVIDIA's CUDA and NCCL wheels into ${TESSERA_CUDA_WHEELS}")
  # An environment of its own, since pip hides itself from the build that it starts.
  set(isolated ${CMAKE_COMMAND} -E env --unset=PYTHONPATH)
  set(venv ${TESSERA_CUDA_WHEELS}/installer)
  execute_process(COMMAND ${isolated} python3 -m venv --clear ${venv} RESULT_VARIABLE failed)
  if(NOT failed)
    execute_process(COMMAND ${isolated} ${venv}/bin/python -m pip install --quiet --disable-pip-version-check
                            --upgrade --target ${TESSERA_CUDA_WHEELS} -r ${wanted} RESULT_VARIABLE failed)
  endif()
  if(failed)
    message(FATAL_ERROR " pip could not install CUDA; put nvcc 13.4 or later on the PATH, or set TESSERA_CUDA=OFF")
  endif()
  file(REMOVE_RECURSE ${venv})

  # Without the first link, -lcudart would find another toolkit's. The others put NCCL where a toolkit has it.
  file(CREATE_LINK libcudart.so.13 ${TESSERA_WHEEL_TOOLKIT}/lib/libcudart.so SYMBOLIC)
  foreach(file IN ITEMS include/nccl.h lib/libnccl.so.2)
    file(CREATE_LINK ../../nccl/${file} ${TESSERA_WHEEL_TOOLKIT}/${file} SYMBOLIC)
  endforeach()
  file(COPY_FILE ${wanted} ${installed})
endfunction()
