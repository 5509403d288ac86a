// Decimal exponents go through text, which is exact, where log10 and pow differ between maths libraries.
#include "host/apps/plot/axis.hpp"

#include <array>
#include <charconv>
#include <cstdlib>

#include "host/runtime/format.hpp"

namespace tessera::plot {
namespace {

constexpr double margin = 0.05;
constexpr double smallest_span = 1e-300;
constexpr int most_digits = 5;
constexpr std::string_view minus = "&#8722;";

double parse(const std::string& number) { return std::strtod(number.c_str(), nullptr); }

double power_of_ten(int exponent) { return parse(formatted("1e{}", exponent)); }

int exponent_of(double value) {
  const std::string text = formatted("{:.16e}", value);
  return std::stoi(text.substr(text.find('e') + 1));
}

/// 1, 2 or 5 times a power of ten.
struct round_step {
  int digit;
  int exponent;

  double value() const { return digit * power_of_ten(exponent); }
};

round_step step_of_at_least(double least) {
  const int exponent = exponent_of(least);
  for (const int digit : {1, 2, 5})
    if (const round_step step{digit, exponent}; step.value() >= least) return step;
  return {1, exponent + 1};
}

std::string times_ten_to(int exponent) {
  return formatted(R"(&#215;10<tspan dy="-5" font-size="10">{}{}</tspan><tspan dy="5">&#8202;</tspan>)",
                   exponent < 0 ? minus : "", std::abs(exponent));
}

/// With its sign, as a term that is subtracted.
std::string describe_origin(double origin) {
  std::array<char, 400> room;  // the longest double in plain digits
  std::string digits(room.data(),
                     std::to_chars(room.begin(), room.end(), std::abs(origin), std::chars_format::fixed).ptr);
  if (digits.size() > 10 || std::abs(origin) < 1e-4)
    for (int precision = 0;; ++precision)
      if (const std::string text = formatted("{:.{}e}", std::abs(origin), precision);
          parse(text) == std::abs(origin)) {
        const std::size_t e = text.find('e');
        const int exponent = std::stoi(text.substr(e + 1));
        if (exponent > 5 || exponent < -3) digits = text.substr(0, e) + times_ten_to(exponent);
        break;
      }
  return formatted(" {} {}", origin < 0 ? "+" : minus, digits);
}

}  // namespace

axis::axis(const axis_request& request) : title_(request.name) {
  const extent values = request.values.span() >= 0 ? request.values : extent{0, 0};
  double shown = std::max({values.span(), request.least_span, request.counts ? 1.0 : 0.0});
  if (shown < smallest_span)
    shown = std::abs(values.low) > 1e3 * smallest_span ? std::abs(values.low) / 2 : 2;
  span_ = shown * (1 + 2 * margin);
  const round_step step = step_of_at_least(std::max(span_ / request.most_ticks, request.counts ? 1.0 : 0.0));

  if (const int digits = exponent_of(values.low) - step.exponent + 1;
      values.low != 0 && digits > most_digits) {
    origin_ = parse(formatted("{:.{}e}", values.low, std::min(digits - 3, 16)));
    title_ += describe_origin(origin_);
  }
  low_ = values.low - origin_ - (span_ - values.span()) / 2;

  const int size = exponent_of(std::max(std::abs(low_), std::abs(low_ + span_)));
  const int factor = size >= most_digits || step.exponent < -3 ? size : 0;
  if (factor != 0) title_ += formatted(" ({})", times_ten_to(factor));
  const int places = step.exponent - factor;
  for (auto i = static_cast<long>(std::ceil(low_ / step.value())); i * step.value() <= low_ + span_; ++i)
    ticks_.push_back({(i * step.value() - low_) / span_,
                      formatted("{}{:.{}f}", i < 0 ? minus : "",
                                std::abs(i) * step.digit * power_of_ten(places), std::max(-places, 0))});
}

}  // namespace tessera::plot
