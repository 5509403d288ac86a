#include <png.h>

#include <array>
#include <csetjmp>
#include <cstdio>

#include "host/io/deflate.hpp"
#include "host/io/formats/image/image.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

class png_decoder {
 public:
  explicit png_decoder(const input_file& file) : file_(file), unread_(file.bytes()) {
    if (info_ == nullptr) throw std::bad_alloc();
  }
  ~png_decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }
  png_decoder(const png_decoder&) = delete;
  png_decoder& operator=(const png_decoder&) = delete;

  stored_image decode() {
    attempt([&] { read_header(); });
    const index_t rows = png_get_image_height(png_, info_);
    const index_t columns = png_get_image_width(png_, info_);
    if (png_get_rowbytes(png_, info_) / best_deflate_ratio * rows > file_.bytes().size())
      refuse_image(file_,
                   formatted("{} bytes cannot hold {} x {} pixels", file_.bytes().size(), rows, columns));
    const dtype type = png_get_bit_depth(png_, info_) == 16 ? dtype::uint16 : dtype::uint8;
    const pixel_array pixels = allocate_image(file_, type, rows, columns, expanded_channels());
    attempt([&] { read_pixels(static_cast<png_bytep>(pixels.elements.get()), rows); });
    return {pixels, read_orientation(exif())};
  }

 private:
  /// libpng leaves `call` by a long jump, so nothing in it may have a destructor.
  template <class F>
  void attempt(F call) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse_image(file_, cause_.data());
    call();
  }

  static void fail(png_structp png, const char* cause) {
    auto& kept = static_cast<png_decoder*>(png_get_error_ptr(png))->cause_;
    std::snprintf(kept.data(), kept.size(), "%s", cause);
    png_longjmp(png, 1);
  }

  static void take_bytes(png_structp png, png_bytep to, std::size_t size) {
    std::string_view& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (size > unread.size()) png_error(png, "the file ends early");
    unread.remove_prefix(unread.copy(reinterpret_cast<char*>(to), size));
  }

  void read_header() {
    png_set_read_fn(png_, &unread_, take_bytes);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png_, file_.bytes().size());
    // By default libpng forgives some wrong checksums, the one over the pixels among them.
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_benign_errors(png_, 0);
    // Colour profiles and text do not bear on the samples, so only their checksums are tested.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>("eXIf"), 1);
    png_read_info(png_, info_);
  }

  /// A palette becomes RGB, and a transparent colour becomes alpha.
  index_t expanded_channels() const {
    const bool has_palette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
    return (has_palette ? 3 : png_get_channels(png_, info_)) +
           (png_get_valid(png_, info_, PNG_INFO_tRNS) != 0 ? 1 : 0);
  }

  void read_pixels(png_bytep to, index_t rows) {
    const index_t channels = expanded_channels();
    png_set_expand(png_);
    png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    if (png_get_channels(png_, info_) != channels) png_error(png_, "tRNS is invalid");
    for (int pass = 0; pass < passes; ++pass)
      for (index_t row = 0; row < rows; ++row)
        png_read_row(png_, to + row * png_get_rowbytes(png_, info_), nullptr);
    png_read_end(png_, info_);
  }

  std::string_view exif() const {
    png_unknown_chunkp kept = nullptr;
    if (png_get_unknown_chunks(png_, info_, &kept) == 0) return {};
    return {reinterpret_cast<const char*>(kept->data), kept->size};
  }

  const input_file& file_;
  std::string_view unread_;
  std::array<char, 256> cause_{};
  png_structp png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

stored_image decode_png(const input_file& file) { return png_decoder(file).decode(); }

}  // namespace tessera::io
