// Seeds, and then iterations over all rows until the options say to stop.
#include "host/kmeans/methods/method.hpp"
#include "host/kmeans/seeding/seeding.hpp"

namespace tessera {
namespace {

class lloyd_method final : public kmeans_method {
 public:
  explicit lloyd_method(const method_setup& setup)
      : options_(setup.options), seeder_(setup, /*thorough=*/true) {}

  void plan(const job_shape& shape, workload& load) const override {
    load.most_passes = std::clamp(options_.max_iterations, 1, INT32_MAX - 1) + 1;
    seeder_.plan(shape, load);
  }
  method_start start(dataset& data, int restart) override { return seeder_.start(data, restart); }
  stop_rule final_iterations() const override { return {options_.max_iterations, options_.tolerance}; }

 private:
  const kmeans_options& options_;
  seeder seeder_;
};

}  // namespace

std::unique_ptr<kmeans_method> make_lloyd(const method_setup& setup) {
  return std::make_unique<lloyd_method>(setup);
}

}  // namespace tessera
