// Small files that inflate to gigabytes, or claim to.
#include "host/runtime/format.hpp"
#include "tests/cli/program.hpp"
#include "tests/mahout/hadoop.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using namespace std::string_literals;

class Bombs : public with_program {
 protected:
  /// Gzip of `start`, then of a gibibyte of `unit` over and over.
  void save_bomb(const std::string& name, const std::string& start, const std::string& unit) const {
    std::string mebibyte = unit;
    while (mebibyte.size() < 1 << 20) mebibyte += mebibyte;
    const std::string member = gzip(mebibyte);
    std::string bomb = gzip(start);
    for (int i = 0; i < 1024; ++i) bomb += member;
    save(name, bomb);
  }

  /// With little memory, and no room to spill.
  void refused_within(int megabytes, const std::string& arguments, const std::string& message) const {
    refused(formatted("{}ulimit -f 8000; tessera {} --threads 2",
                      full_size ? formatted("ulimit -d {}; ", 1024 * megabytes) : "", arguments),
            message);
  }

  void check(const std::string& name, const std::string& start, const std::string& message) const {
    save_bomb(name, start, "\0"s);
    refused_within(60, "convert " + name + " out.npy", message);
  }

  static std::string npy(const std::string& shape) {
    const std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': " + shape + "}";
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header;
  }

 private:
  std::string gzip(const std::string& bytes) const {
    gzFile file = gzopen(path("member").c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return content("member");
  }
};

TEST_F(Bombs, AHeaderIsCheckedBeforeTheRestIsInflated) {
  check("a.npy.gz", "", "the NPY signature is missing");
  refused_within(60, "transpose a.npy.gz out.npy --device cpu", "the NPY signature is missing");
  check("a.idx.gz", "", "the IDX signature is missing");
  check("a.fvecs.gz", "", "the dimension is 0");
  check("a.seq.gz", "", "this is not a SequenceFile");
  check("a.csv.gz", "", "this is not UTF-8 text");
  check("b.npy.gz", "\x93NUMPY\2\0\xff\xff\xff\xff"s, "the NPY header has 4294967295 bytes");
}

TEST_F(Bombs, InflatingStopsWhereTheHeaderIsContradicted) {
  check("a.npy.gz", npy("(3, 2)"), "but the file has more");
  refused_within(60, "transpose a.npy.gz out.npy --device cpu", "but the file has more");
  check("a.fbin.gz", "\3\0\0\0\2\0\0\0"s, "takes 32 bytes, but the file has more");
  check("a.idx.gz", "\0\0\x08\1\0\0\0\5"s, "takes 13 bytes, but the file has more");
  check("a.fvecs.gz", "\2\0\0\0"s, "row 1 (byte 12): the dimension is 0");
  check("a.seq.gz", hadoop::vectors({{1, 2}}).bytes, "a record of 0 bytes has a key of 0");
  check("b.seq.gz", "SEQ\6\0\0\0\0\xff\xff\xff\xff"s, "4294967295 pairs of metadata");
}

TEST_F(Bombs, AShapeThatGzipCannotHoldIsRefusedUnread) {
  check("a.npy.gz", npy("(1000000, 1000000)"), "bytes of gzip cannot hold so many");
  check("b.npy.gz", npy("(4294967296, 4294967296)"), "which no file can hold");
  check("a.fvecs.gz", "\xff\xff\xff\x7f", "bytes of gzip cannot hold so many");
}

TEST_F(Bombs, AnEndlessLineIsRefused) {
  std::string rows;
  for (int row = 0; row < 100000; ++row) rows += "1,2\n";
  save_bomb("first.csv.gz", "", "1,");
  refused_within(300, "convert first.csv.gz out.npy", "byte 0: the line is longer than 32 MiB");
  save_bomb("late.csv.gz", rows, "7");
  refused_within(300, "convert late.csv.gz out.npy", "byte 400000: the line is longer than 32 MiB");
}

TEST_F(Bombs, ARowOfMillionsOfCellsIsRefused) {
  run("yes 1 | head -n 1100000 | paste -s -d , >x.csv");
  refused_within(300, "convert x.csv out.npy", "a text has at most 1048576 columns");
}

TEST_F(Bombs, ACompressedRecordIsMeasuredBeforeItIsKept) {
  // After a full flush, deflate's bytes can be repeated.
  std::string zeros(1 << 20, '\0');
  std::string packed(1 << 12, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(zeros.data()),
                  .avail_in = 1 << 20,
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = 1 << 12};
  deflateInit(&stream, Z_BEST_COMPRESSION);
  deflate(&stream, Z_FULL_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  std::string value = packed;
  for (int i = 0; i < 1024; ++i) value += packed.substr(2);
  save("a.seq", hadoop::sequence({}, hadoop::packing::record).bytes + hadoop::int32(value.size()) +
                    hadoop::int32(0) + value);
  refused_within(60, "convert a.seq out.npy", "the compressed data holds more than 256 MiB");
}

}  // namespace
}  // namespace tessera::testing
