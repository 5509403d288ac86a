#include "host/points/label_store.hpp"

#include "kernels/common/kmeans/views.hpp"

namespace tessera {

label_t* label_store::open(index_t first, index_t count, bool restore) {
  label_t* labels = labels_.as<label_t>() + (whole_ ? first : 0);
  if (!restore) {
    static_assert(kernels::no_label == -1);
    on_.fill(labels, 0xff, count * sizeof(label_t));
  } else if (!whole_) {
    const buffer saved(count * sizeof(label_t));
    file_->read(first * index_t{sizeof(label_t)}, saved.data(), saved.size());
    on_.copy(labels, saved.data(), saved.size());
  }
  return labels;
}

void label_store::save(index_t first, index_t count) {
  if (whole_) return;
  if (!file_) file_.emplace(on_.how().scratch);
  file_->write(first * index_t{sizeof(label_t)}, on_.download(labels_.as<label_t>(), count).data(),
               count * sizeof(label_t));
}

}  // namespace tessera
