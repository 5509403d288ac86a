// Reads element types and ranks off the parameters of a user's function.
#pragma once
#include <type_traits>

#include <tessera/array/window.hpp>

namespace tessera::detail {

template <class Result, class... Parameters>
struct signature {};

template <class Class, class Result, class... Parameters>
signature<std::remove_cvref_t<Result>, std::remove_cvref_t<Parameters>...> signature_of(
    Result (Class::*)(Parameters...) const);

enum class form { unknown, stencil, tile, summary };

template <class Signature>
struct form_of {
  static constexpr form kind = form::unknown;
  using input = void;
};

template <class Out, class In, int Rank>
struct form_of<signature<Out, window<In, Rank>>> {
  static constexpr form kind = std::is_void_v<Out> ? form::unknown : form::stencil;
  static constexpr int rank = Rank;
  using input = In;
  using output = Out;
};

template <class In, int Rank, class Out, int OutRank>
struct form_of<signature<void, team, tile<const In, Rank>, tile<Out, OutRank>>> {
  static constexpr form kind = std::is_const_v<Out> ? form::unknown : form::tile;
  static constexpr int rank = Rank;
  static constexpr int out_rank = OutRank;
  using input = In;
  using output = Out;
};

template <class Out, class In, int Rank>
struct form_of<signature<Out, team, tile<const In, Rank>>> {
  static constexpr form kind = std::is_void_v<Out> ? form::unknown : form::summary;
  static constexpr int rank = Rank;
  using input = In;
  using output = Out;
};

template <class F>
struct function_form : form_of<void> {};

template <class F>
  requires requires { signature_of(&F::operator()); }
struct function_form<F> : form_of<decltype(signature_of(&F::operator()))> {};

template <class F, form Kind, class T>
inline constexpr bool has_form =
    function_form<F>::kind == Kind && std::is_same_v<typename function_form<F>::input, T>;

template <class F, class T>
concept element_function = std::is_class_v<F> && std::is_invocable_v<const F&, const T&> &&
                           !std::is_void_v<std::invoke_result_t<const F&, const T&>>;

}  // namespace tessera::detail
