// kmeans and predict.
#include <cmath>

#include <nlohmann/json.hpp>

#include "host/runtime/format.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/environment.hpp"

namespace tessera::testing {
namespace {

using nlohmann::json;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class Clustering : public with_program {
 protected:
  json summary() const { return json::parse(content("out/summary.json")); }
};

TEST_F(Clustering, WritesCentersLabelsAndASummary) {
  save("x.csv", "0\n2\n3\n10\n11\n");
  save("start.csv", "0\n2\n");
  EXPECT_THAT(run("tessera kmeans x.csv --init start.csv --max-iter 1 --device cpu -o out"),
              Not(HasSubstr("\r")));
  EXPECT_THAT(numbers("out/centers.npy"), ElementsAre(0, 6.5));
  EXPECT_THAT(numbers("out/labels.npy"), ElementsAre(0, 0, 0, 1, 1));
  EXPECT_THAT(content("out/labels.npy"), HasSubstr("'<i4', 'fortran_order': False, 'shape': (5,)"));

  json facts = summary();
  const json seconds = facts["seconds"];
  EXPECT_GE(seconds["total"].get<double>(),
            seconds["read"].get<double>() + seconds["seed"].get<double>() + seconds["iterate"].get<double>());
  facts.erase("seconds");
  EXPECT_EQ(facts.erase("centers_checksum"), 1U);
  EXPECT_EQ(facts, json::parse(R"({"format_version": 1, "rows": 5, "dropped_rows": 0, "columns": 1, "k": 2,
      "metric": "euclidean", "method": "lloyd", "tried": [], "standardized": null,
      "inputs": [{"path": "x.csv", "rows": 5}],
      "seed": 0, "iterations": 1, "converged": false, "inertia": 45.5, "device": "cpu",
      "processes": 1, "sizes": [3, 2], "weights": [3, 2], "errors": [],
      "converted_to": null, "input_columns": {"count": 1, "names": [], "used": [0],
      "text": {"delimiter": " ", "decimal": ".", "skip_lines": 0}}})"));
}

TEST_F(Clustering, FormatsPartsAndThreadsChangeNoBit) {
  run("seq 3000 | awk '{print $1 % 37 \",\" $1 % 101}' >x.csv && head -n 1000 x.csv >a.csv && tail -n +1001 "
      "x.csv >b.csv");
  run("tessera convert b.csv b.u8bin.gz");
  const std::string options = " -k 12 --seed 3 --restarts 2 --init random";
  run("tessera kmeans x.csv -o whole --threads 1" + options);
  run("tessera kmeans a.csv b.u8bin.gz -o parts --threads 3" + options);
  EXPECT_EQ(content("whole/centers.npy"), content("parts/centers.npy"));
  EXPECT_EQ(content("whole/labels.npy"), content("parts/labels.npy"));
}

TEST_F(Clustering, CentersAreFloat64OnlyForWideInput) {
  save("x.csv", "0\n2\n100\n102\n");
  for (const std::string type : {"uint8", "int16", "float16", "float32", "int32", "uint64", "float64"}) {
    run("tessera convert x.csv x.npy --dtype " + type + " && tessera kmeans x.npy -k 2 -o out");
    const bool wide = type == "int32" || type.ends_with("64");
    EXPECT_EQ(read_table(path("out/centers.npy")).values.type(), wide ? dtype::float64 : dtype::float32)
        << type;
    EXPECT_THAT(numbers("out/centers.npy"), UnorderedElementsAre(1, 101));
  }
}

TEST_F(Clustering, DroppedRowsKeepTheirPlaceAndLoseTheirWeight) {
  save("x.csv", "x\n0\nNA\n4\n10\n");
  save("w.csv", "3\n-5\n1\n1\n");
  save("start.csv", "0\n10\n");
  refused("tessera kmeans x.csv -k 2 -o out", "x.csv: line 3, column 0 ('x')");
  run("tessera kmeans x.csv --init start.csv --weights w.csv --drop-missing -o out");
  EXPECT_THAT(numbers("out/centers.npy"), ElementsAre(1, 10));
  run("tessera predict out x.csv --drop-missing -o labels.csv --distances distances.npy");
  EXPECT_EQ(content("labels.csv"), "0\n-1\n0\n1\n");
  EXPECT_EQ(numbers("out/labels.npy"), numbers("labels.csv"));
  EXPECT_THAT(numbers("distances.npy"), ElementsAre(1, IsNan(), 9, 0));
}

TEST_F(Clustering, ZeroRowsCanBeLeftOutUnderCosine) {
  save("x.csv", "a,b\n2,0\n0,-0\n0,3\n1,\n5,0\n");
  save("start.csv", "1,0\n0,1\n");
  const std::string fit = "tessera kmeans --init start.csv --metric cosine -o out ";
  EXPECT_THAT(run(fit + "x.csv --drop-missing"), ::testing::HasSubstr("1 of 5 rows are zero"));
  EXPECT_THAT(numbers("out/labels.npy"), ElementsAre(0, -1, 1, -1, 0));

  run("tessera convert x.csv bytes.npy --drop-missing --dtype uint8");
  refused("tessera predict out bytes.npy -o labels.npy", "--drop-missing leaves zero rows out");
  run("tessera predict out bytes.npy --drop-missing -o labels.npy --distances distances.npy");
  EXPECT_THAT(numbers("labels.npy"), ElementsAre(0, -1, 1, 0));
  EXPECT_THAT(numbers("distances.npy"), ElementsAre(0, IsNan(), 0, 0));

  // Standardizing moves the origin, so such a row has a direction.
  run(fit + "bytes.npy --drop-missing --standardize");
  EXPECT_THAT(numbers("out/labels.npy"), ::testing::Each(::testing::Ge(0)));
}

TEST_F(Clustering, PredictReusesTheMetricAndTheColumns) {
  save("x.csv", "id,who,a,skip,b\n1,Ann,100,7,0\n2,Bob,0,7,1\n");
  save("start.csv", "b,a\n0,100\n1,0\n");
  run("tessera kmeans x.csv --columns b,a --metric cosine --init start.csv -o out");
  save("new.csv", "a,other,b\n3,5,4\n4,5,3\n");
  run("tessera predict out new.csv -o labels.npy --distances distances.npy");
  EXPECT_THAT(numbers("labels.npy"), ElementsAre(1, 0));
  EXPECT_THAT(numbers("distances.npy"), ElementsAre(DoubleNear(0.2, 1e-12), DoubleNear(0.2, 1e-12)));
  run("tessera predict start.csv new.csv -o labels.npy");
  EXPECT_THAT(numbers("labels.npy"), ElementsAre(1, 1));
  refused("printf 'a,c\\n1,2\\n' | tessera predict out /dev/stdin -o y.npy", "no column 'b'");
}

TEST_F(Clustering, PredictKnowsTheLayoutOfTheModelsInput) {
  for (const auto& [text, option] : {std::pair("400,500,650\n0,0,0\n1,0,0\n10,0,0\n11,0,0\n", "--header"),
                                     {"400,500,650\n0,0,0\n1,0,0\n10,0,0\n", "--no-header"},
                                     {"0,5\n1,25\n9,5\n9,75\n", "--decimal ,"}}) {
    save("x.csv", text);
    run(formatted("tessera kmeans x.csv -k 2 {} -o out && tessera predict out x.csv -o labels.npy", option));
    EXPECT_EQ(numbers("labels.npy").size(), 4U) << option;
    EXPECT_EQ(numbers("labels.npy"), numbers("out/labels.npy")) << option;
  }
}

TEST_F(Clustering, AnEmptyRowGetsMinusOne) {
  save("x.csv", "x,y\n0,0\n1,0\n,\n10,0\n\n11,0\n\n");
  save("start.csv", "0,0\n10,0\n");
  run("tessera kmeans x.csv --init start.csv --drop-missing -o out");
  EXPECT_THAT(numbers("out/labels.npy"), ElementsAre(0, 0, -1, 1, -1, 1));
  EXPECT_EQ(summary()["dropped_rows"], 2);
}

TEST_F(Clustering, ALatin1HeaderStillGivesValidJsonAndAUsableModel) {
  save("x.csv",
       "who,gr\xf6\xdf"
       "e\nAnn,1\nBob,9\n");
  EXPECT_THAT(run("tessera kmeans x.csv -k 2 -o out && tessera predict out x.csv -o labels.npy"),
              HasSubstr("'who'"));
  EXPECT_EQ(summary()["input_columns"]["names"].size(), 2U);
  EXPECT_EQ(content("labels.npy"), content("out/labels.npy"));
}

TEST_F(Clustering, ADamagedSummaryIsRefused) {
  run("seq 3 >x.csv && tessera kmeans x.csv -k 1 -o out");
  const json whole = summary();
  for (const char* change :
       {R"({"format_version": 2})", R"({"metric": 7})", R"({"input_columns": {"used": [4]}})"}) {
    json damaged = whole;
    damaged.merge_patch(json::parse(change));
    save("out/summary.json", damaged.dump());
    refused("tessera predict out x.csv -o y.npy", "out/summary.json: ");
  }
}

TEST_F(Clustering, EachInterfaceSpellsTheOptionsOfAnError) {
  save("x.csv", "a,b\n1,2\n3,\n");
  EXPECT_THAT(refusal([&] { read_table(path("x.csv")); }), HasSubstr("; drop_missing leaves such rows out"));
  refused("tessera kmeans x.csv -k 1 -o out", "; --drop-missing leaves such rows out\n");
  save("good.csv", "1,2\n3,4\n");
  refused("tessera kmeans good.csv --init x.csv -o out", "such options apply to the inputs only");

  // A name that looks like a flag is not taken for advice.
  save("empty --header.csv", "");
  EXPECT_THAT(shell("tessera kmeans good.csv --weights 'empty --header.csv' -k 1 -o out").output,
              Not(HasSubstr("such options")));
}

TEST_F(Clustering, AValueThatIsNotFiniteIsTracedToItsFile) {
  run("yes 1,2,3 | head -n 9999 >good.csv");
  for (const std::string value : {"nan", "inf", "-inf"}) {
    run("(cat good.csv; echo 1,2," + value + ") | tessera convert /dev/stdin bad.npy");
    refused("tessera kmeans bad.npy -k 2 -o out", "bad.npy: row 9999, column 2");
    refused("tessera kmeans good.csv bad.npy -k 2 -o out", "bad.npy: row 9999, column 2");
    save("centers.csv", "1,2,3\n4,5," + value + "\n");
    refused("tessera kmeans good.csv --init centers.csv -o out", "centers.csv: row 1, column 2");
    refused("tessera predict centers.csv good.csv -o y.npy", "centers.csv: row 1, column 2");
    refused("echo 1,2,3 | tessera predict /dev/stdin bad.npy -o y.npy", "bad.npy: row 9999, column 2");
  }
  save("a.csv", "who,x\na,\nb,1\n");
  save("b.csv", "who,x\nc,\nd,2\ne,\nf,inf\n");
  refused("tessera kmeans a.csv b.csv -k 1 --drop-missing -o out", "b.csv: row 3, column 1 ('x')");
  refused("printf '1,0\\n0,0\\n' | tessera kmeans /dev/stdin -k 1 --metric cosine -o out",
          "/dev/stdin: row 1: the row is zero");
}

TEST_F(Clustering, KMustFitTheRowCount) {
  save("x.csv", "1\n2\n");
  save("empty.csv", "");
  write_table(path("empty.npy"), matrix(dtype::float32, 0, 3));
  refused("tessera kmeans x.csv -k 8 -o out",
          "x.csv: k is 8, but must be from 1 to the number of rows, which is 2");
  refused("tessera kmeans x.csv -k 0 -o out", "k is 0");
  refused("tessera kmeans empty.npy -k 2 -o out", "which is 0");
  refused("tessera kmeans empty.csv -k 2 -o out", "0 rows of numbers, but k is 2");
}

TEST_F(Clustering, EachWeightIsChecked) {
  save("x.csv", "1\n2\n3\n");
  for (const auto& [weights, message] : {std::pair{"-1\n2\n1\n", "w.csv: row 0"},
                                         {"0\n0\n0\n", "w.csv: every weight is 0"},
                                         {"1\nNaN\n1\n", "w.csv: row 1"},
                                         {"1\n1\n", "w.csv: the weights are 2 x 1"}}) {
    save("w.csv", weights);
    refused("tessera kmeans x.csv -k 1 --weights w.csv -o out", message);
  }
}

TEST_F(Clustering, SaysWhenClustersStayEmpty) {
  EXPECT_THAT(run("yes 5 | head -n 50 | tessera kmeans /dev/stdin -k 2 -o out"),
              HasSubstr("only 1 of the 2 clusters"));
}

TEST_F(Clustering, ShowsProgressOnATerminal) {
  if (shell("command -v script").status != 0) GTEST_SKIP() << "script(1) is not installed";
  EXPECT_THAT(run("seq 100 >x.csv && script -qec 'tessera kmeans x.csv -k 2 -o out' /dev/null </dev/null"),
              HasSubstr("ing ["));
}

TEST_F(Clustering, ReachesThePublishedErrorFromPublishedCenters) {
  TESSERA_NEEDS_TEST_DATA();
  run(formatted("tessera kmeans '{0}/s4.txt' --init '{0}/s4-gt.txt' --tol 0 -o out",
                (test_data() / "clustering").string()));
  EXPECT_NEAR(summary()["inertia"].get<double>(), 1.570556948166e13, 10);
}

}  // namespace
}  // namespace tessera::testing
