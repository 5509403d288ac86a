# The instruction sets that Highway compiles the CPU's kernels for. Plain code is always among them.
# The kernels keep vectors in arrays, which scalable targets forbid, and SSSE3 without SSE4 is too rare.
set(TESSERA_UNUSED_SIMD "HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
# The arrays' kernels gain nothing from VNNI, and each target costs compile time.
set(TESSERA_UNUSED_ARRAY_SIMD "${TESSERA_UNUSED_SIMD}|HWY_SSE4|HWY_AVX3_DL")

# A developer's build needs only this machine's best.
if(TESSERA_DEVELOPER AND NOT TESSERA_PORTABLE)
  file(STRINGS /proc/cpuinfo features REGEX "^flags" LIMIT_COUNT 1)
  if(features MATCHES " avx512_vbmi2" AND features MATCHES " avx512_vnni")
    string(APPEND TESSERA_UNUSED_SIMD "|HWY_SSE4|HWY_AVX2|HWY_AVX3")
    string(APPEND TESSERA_UNUSED_ARRAY_SIMD "|HWY_AVX2")
  elseif(features MATCHES " avx2" AND NOT features MATCHES " avx512")
    string(APPEND TESSERA_UNUSED_SIMD "|HWY_SSE4|HWY_AVX3|HWY_AVX3_DL")
    string(APPEND TESSERA_UNUSED_ARRAY_SIMD "|HWY_AVX3")
  endif()
endif()
