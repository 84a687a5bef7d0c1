#include "client/files/request_tables.h"

#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

TEST(RequestTables, AreReadByName) {
  const std::map<std::string, double> expected = {{"A", 0.05}, {"B", 0.07}};
  for (const char* text : {"asset,return\nB,7%\nA,0.05\n", "A,0.05\nB,0.07\n", ",0\nA,0.05\nB,0.07\n",
                           "My own views\nTicker;Note;Return\nA;x;0,05\nB;y;0,07\n"}) {
    EXPECT_EQ(read_named_values(Table("r.csv", text), {"return"}), expected) << text;
  }
  EXPECT_FAILS(read_named_values(Table("r.csv", "A,1\nA,2\n"), {"return"}), "INVALID_FILE", "line 2",
               "two different values");
  EXPECT_FAILS(read_named_values(Table("r.csv", "A,x\nB,2\n"), {"return"}), "INVALID_FILE", "line 1");
  const NamedMatrix matrix = read_matrix(Table("c.csv", "A title\n,B,A\nA,1,2\nB,3,1\n"));
  EXPECT_EQ(matrix.assets, (std::vector<std::string>{"B", "A"}));
  EXPECT_EQ(matrix.values, (std::vector<double>{3, 1, 1, 2}));
  EXPECT_FAILS(read_matrix(Table("c.csv", ",A,B\nA,1,2\nC,3,1\n")), "INVALID_FILE", "line 3", "'C'");
}

}  // namespace
}  // namespace ballast::test
