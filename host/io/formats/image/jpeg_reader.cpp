#include <array>
#include <csetjmp>
#include <cstdio>  // jpeglib.h takes FILE for granted

#include <jerror.h>
#include <jpeglib.h>

#include "host/io/formats/image/image.hpp"

namespace tessera::io {
namespace {

/// Adobe's files, which all others follow, store each ink inverted.
void cmyk_to_rgb(const JSAMPLE* inks, JSAMPLE* to, index_t pixels) {
  for (index_t i = 0; i < pixels; ++i)
    for (index_t channel = 0; channel < 3; ++channel)
      to[3 * i + channel] = (inks[4 * i + channel] * inks[4 * i + 3] + 127) / 255;
}

class jpeg_decoder {
 public:
  explicit jpeg_decoder(const input_file& file) : file_(file) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = fail;
    errors_.emit_message = judge_message;
  }
  ~jpeg_decoder() { jpeg_destroy_decompress(&jpeg_); }
  jpeg_decoder(const jpeg_decoder&) = delete;
  jpeg_decoder& operator=(const jpeg_decoder&) = delete;

  stored_image decode() {
    attempt([&] { read_header(); });
    const orientation turn = read_orientation(exif());
    const index_t channels = is_cmyk() ? 3 : jpeg_.num_components;
    const pixel_array pixels =
        allocate_image(file_, dtype::uint8, jpeg_.image_height, jpeg_.image_width, channels);
    std::vector<JSAMPLE> inks(is_cmyk() ? 4 * jpeg_.image_width : 0);
    attempt([&] { read_pixels(static_cast<JSAMPLE*>(pixels.elements.get()), channels, inks.data()); });
    return {pixels, turn};
  }

 private:
  static constexpr int exif_marker = JPEG_APP0 + 1;

  /// libjpeg leaves `call` by a long jump, so nothing in it may have a destructor.
  template <class F>
  void attempt(F call) {
    if (setjmp(failure_) != 0) refuse_image(file_, cause_.data());
    call();
  }

  static jpeg_decoder& owner(j_common_ptr jpeg) { return *static_cast<jpeg_decoder*>(jpeg->client_data); }

  static void fail(j_common_ptr jpeg) {
    jpeg->err->format_message(jpeg, owner(jpeg).cause_.data());
    std::longjmp(owner(jpeg).failure_, 1);
  }

  /// libjpeg only warns of corrupt data, and makes up pixels. Two of its warnings are of unused fields.
  static void judge_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) fail(jpeg);
  }

  /// A scan of a few bytes can cost a pass over the whole image. Encoders write about ten.
  static void limit_scans(j_common_ptr jpeg) {
    jpeg_decoder& self = owner(jpeg);
    if (self.jpeg_.input_scan_number <= 500) return;
    std::snprintf(self.cause_.data(), self.cause_.size(), "there are over 500 scans");
    std::longjmp(self.failure_, 1);
  }

  void read_header() {
    jpeg_create_decompress(&jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(file_.bytes().data()), file_.bytes().size());
    jpeg_save_markers(&jpeg_, exif_marker, 0xffff);
    jpeg_read_header(&jpeg_, /*require_image=*/TRUE);
  }

  bool is_cmyk() const { return jpeg_.out_color_space == JCS_CMYK; }

  void read_pixels(JSAMPLE* to, index_t channels, JSAMPLE* inks) {
    jpeg_start_decompress(&jpeg_);
    for (; jpeg_.output_scanline < jpeg_.output_height; to += jpeg_.output_width * channels) {
      jpeg_read_scanlines(&jpeg_, is_cmyk() ? &inks : &to, 1);
      if (is_cmyk()) cmyk_to_rgb(inks, to, jpeg_.output_width);
    }
    jpeg_finish_decompress(&jpeg_);
  }

  /// XMP has the same marker.
  std::string_view exif() const {
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next)
      if (const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
          data.starts_with(exif_signature))
        return data;
    return {};
  }

  const input_file& file_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{.progress_monitor = limit_scans};
  std::jmp_buf failure_{};
  std::array<char, JMSG_LENGTH_MAX> cause_{};
};

}  // namespace

stored_image decode_jpeg(const input_file& file) { return jpeg_decoder(file).decode(); }

}  // namespace tessera::io
