# Each sample also runs as a test, on a picture that it draws itself, and must print `expected`.
function(tessera_add_array_sample name expected)
  add_executable(${name})
  tessera_add_portable_sources(${name} ${name}.cu)
  target_link_libraries(${name} PRIVATE tessera::tessera)
  add_test(NAME samples.${name} COMMAND ${name} ${CMAKE_CURRENT_BINARY_DIR}/pictures)
  set_tests_properties(samples.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

tessera_add_array_sample(bolt_notebook "corners: .2, 4, 4.*median: .2, 400, 600.*smooth_1.png")
tessera_add_array_sample(local_contrast "wrote .*equalised.png")
tessera_add_array_sample(quantise_colours "16 colours on .*, [23][0-9].[0-9] levels.*quantised.png")
