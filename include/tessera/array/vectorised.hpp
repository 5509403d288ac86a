// Wider vectors for loops that are compiled without -march.
#pragma once

namespace tessera::detail {

#if defined(__x86_64__) && !defined(__AVX2__)
template <class F>
__attribute__((target("avx2"), flatten)) void call_with_avx2(const F& f) {
  f();
}

/// Calls a copy of `f` that is compiled for AVX2 if the CPU has it. That adds no fused multiply-add, so it
/// changes no bit.
template <class F>
void call_vectorised(const F& f) {
  __builtin_cpu_supports("avx2") ? call_with_avx2(f) : f();
}
#else
template <class F>
void call_vectorised(const F& f) {
  f();
}
#endif

}  // namespace tessera::detail
