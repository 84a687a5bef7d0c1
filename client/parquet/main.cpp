// Prints a Parquet file as CSV, for `ballast` to read like any other table.

#include <iostream>

#include <arrow/csv/writer.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>

namespace {

arrow::Status print(const char* path) {
  ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::ReadableFile::Open(path));
  ARROW_ASSIGN_OR_RAISE(const auto reader, parquet::arrow::OpenFile(file, arrow::default_memory_pool()));
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::RecordBatchReader> batches, reader->GetRecordBatchReader());
  ARROW_ASSIGN_OR_RAISE(const auto output, arrow::io::FileOutputStream::Open(1));
  return arrow::csv::WriteCSV(batches, arrow::csv::WriteOptions::Defaults(), output.get());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const arrow::Status status = argc == 2 ? print(argv[1]) : arrow::Status::Invalid("usage: ballast-parquet FILE");
    if (!status.ok()) std::cerr << status.message() << '\n';
    return status.ok() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
