#include "host/kmeans/assign/label_store.hpp"

namespace tessera {
namespace {
constexpr index_t label_bytes = sizeof(label_t);
}

void label_store::read(const pass_needs& needs, const visitor& visit) {
  data_->for_each(needs, [&](const kernels::point_rows& rows) { visit(rows, open(rows)); });
}

void label_store::write(const visitor& visit) {
  const queue& on = data_->work().queue;
  const index_t own_rows = data_->shape().own_rows;
  const index_t resident =
      data_->plan().keeps_labels ? own_rows : std::min(data_->plan().batch_rows, own_rows);
  on.reserve<label_t>(labels_, resident);
  if (resident < own_rows && !spilled_) spilled_ = std::make_unique<spill_store>(on.how().scratch);

  read({}, [&](const kernels::point_rows& rows, label_t* labels) {
    visit(rows, labels);
    if (!spilled_) return;
    const std::vector<label_t> saved = on.download(labels, rows.count);
    if (written_)
      spilled_->overwrite((rows.first - data_->shape().first_row) * label_bytes, saved.data(),
                          rows.count * label_bytes);
    else
      spilled_->append(saved.data(), rows.count * label_bytes);
  });
  written_ = true;
}

label_t* label_store::open(const kernels::point_rows& rows) {
  const index_t first = rows.first - data_->shape().first_row;
  if (!spilled_) return labels_.as<label_t>() + first;
  if (written_) {
    const buffer saved(rows.count * label_bytes);
    spilled_->read(first * label_bytes, saved.data(), rows.count * label_bytes);
    data_->work().queue.copy(labels_.data(), saved.data(), saved.size());
  }
  return labels_.as<label_t>();
}

}  // namespace tessera
