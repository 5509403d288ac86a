#include "host/kmeans/label_store.hpp"

namespace tessera {

label_t* label_store::open(index_t first, index_t count, bool restore) {
  if (whole_) return labels_.as<label_t>() + first;
  if (restore) {
    const buffer saved(count * sizeof(label_t));
    file_->read(first * index_t{sizeof(label_t)}, saved.data(), saved.size());
    on_.copy(labels_.data(), saved.data(), saved.size());
  }
  return labels_.as<label_t>();
}

void label_store::save(index_t first, index_t count) {
  if (whole_) return;
  if (!file_) file_.emplace(on_.how().scratch);
  file_->write(first * index_t{sizeof(label_t)}, on_.download(labels_.as<label_t>(), count).data(),
               count * sizeof(label_t));
}

}  // namespace tessera
