#include "client/files/table.h"

#include <format>

#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

/// Each row as its line number and its cells in brackets: "1[a][b] 2[c][d]".
std::string rows_of(const std::string& text) {
  const Table table("t.csv", text);
  std::string shown;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    shown += std::format("{}{}", row == 0 ? "" : " ", table.line(row));
    for (const std::string& cell : table.cells(row)) shown += "[" + cell + "]";
  }
  return shown;
}

TEST(Table, TakesAQuotationMarkInsideACellAsText) {
  EXPECT_EQ(rows_of("A,5\" PIPE,100\nB,3\" PIPE,7\n"), R"(1[A][5" PIPE][100] 2[B][3" PIPE][7])");
  EXPECT_EQ(rows_of("A;pipe 5\";1,5\nB;x;2,5"), R"(1[A][pipe 5"][1,5] 2[B][x][2,5])");
  EXPECT_EQ(rows_of("A,2\" x 4\",1\n"), R"(1[A][2" x 4"][1])");
  EXPECT_EQ(rows_of("\"Growth\" fund\nA,1\n"), "1[Growth fund] 2[A][1]");
}

TEST(Table, ReadsDoubledQuotationMarksAsOne) {
  EXPECT_EQ(rows_of(R"("5"" PIPE","","""é""",1)"), R"(1[5" PIPE][]["é"][1])");
}

TEST(Table, KeepsQuotedSeparatorsAndLineBreaksInTheirCell) {
  EXPECT_EQ(rows_of("A, \"1,200\" ,x\r\nB,\"two\n\nlines\",y\r\n\r\nC,3,z\r\n"),
            "1[A][1,200][x] 2[B][two\n\nlines][y] 6[C][3][z]");
  EXPECT_EQ(rows_of("A\t\t\"x\ty\"\rB\t\"p\rq\"\t1\rC\t2\t3"), "1[A][][x\ty] 2[B][p\rq][1] 4[C][2][3]");
}

TEST(Table, EndsItsLinesAsTheFirstOneEnds) {
  EXPECT_EQ(rows_of("a,b\rA,1\r\"two\nlines\",2\r"), "1[a][b] 2[A][1] 3[two\nlines][2]");
  EXPECT_EQ(rows_of("a,b\r\r\nA,1\r\r\n"), "1[a][b] 2[A][1]");
}

TEST(Table, DoesNotTakeItsSeparatorFromInsideQuotedCells) {
  EXPECT_EQ(rows_of("A,\"x; y\",1\nB,\"p; q\",2\n"), "1[A][x; y][1] 2[B][p; q][2]");
}

TEST(Table, UsesTheSeparatorThatItsFirstLineDeclares) {
  EXPECT_EQ(rows_of("sep=,\r\nA;B,1\r\nC;D,2\r\n"), "2[A;B][1] 3[C;D][2]");
}

TEST(Table, AllowsTitlesAndRowsOfDifferentWidths) {
  EXPECT_EQ(rows_of("A title\n\na,b,c\n1,2\n,,\n1,2,3,4,,\n"), "1[A title] 3[a][b][c] 4[1][2] 6[1][2][3][4]");
}

TEST(Table, NamesTheLineOfAQuotationMarkThatIsNeverClosed) {
  EXPECT_FAILS(rows_of("a,b\n\"x\ny\",1\nA,\"open\nB,2\n"), "INVALID_FILE", "t.csv, line 4", "never closed");
  // A later row's mark does not close it.
  EXPECT_FAILS(rows_of("a,b,c\nA,\"open,1\nB,3\" PIPE,2\n"), "INVALID_FILE", "line 2", "never closed");
  EXPECT_FAILS(rows_of("a,b,c\nA,\"open,1\nB,\"shut\",2\n"), "INVALID_FILE", "line 2", "never closed");
}

TEST(Csv, WritesTextThatIsReadBackAndNeverRunsAsAFormula) {
  EXPECT_EQ(csv_text("=HYPERLINK(\"x\")"), R"x("'=HYPERLINK(""x"")")x");
  for (const char* name : {"-A", "=B(\"x\")", "5\" PIPE", "\"Q\"", "a,b;c"}) {
    const Table table("t.csv", "asset,shares\n" + csv_text(name) + ",1\n");
    EXPECT_EQ(table.name_in(1, table.cells(1).at(0)), name);
  }
}

}  // namespace
}  // namespace ballast::test
