// Reduces a photo to 16 colours. On a GPU, the pixels go into k-means and the labels back into an array
// without leaving it.
#include <cmath>
#include <cstdint>
#include <cstdio>

#include <tessera/kmeans.hpp>

#include "sample.hpp"

using namespace tessera;

namespace {

constexpr int colours = 16;

struct rgb {
  std::uint8_t channels[3];
};

struct look_up {
  rgb palette[colours];

  TESSERA_HOST_DEVICE rgb operator()(label_t label) const { return palette[label]; }
};

void quantise(const sample::arguments& given) {
  const sample::photo photo = given.picture(0);
  const index_t count = photo.size() / 3;
  const auto pixels = photo.with_split(2).reshape({count, 3});
  const auto labels = array<label_t>::uninitialized({count}, photo.how());

  const kmeans_model model =
      kmeans(pixels, {.k = colours, .tolerance = 0.01, .labels_out = std::span(labels.data(), count)});
  std::printf("%d colours on %s, %.1f levels from a pixel on average\n", colours,
              to_string(model.device).c_str(), std::sqrt(model.inertia / static_cast<double>(count)));

  look_up paint = {};
  for (int label = 0; label < colours; ++label)
    for (int channel = 0; channel < 3; ++channel)
      paint.palette[label].channels[channel] = std::lround(model.centers(label, channel));
  const array<rgb> painted = map(labels, paint);
  given.save("quantised.png",
             sample::photo::wrap(reinterpret_cast<const std::uint8_t*>(painted.data()), photo.shape()));
}

}  // namespace

int main(int argc, char** argv) { return sample::run(argc, argv, quantise); }
