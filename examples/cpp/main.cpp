#include <plait/Plait.h>

#include <iostream>

int main() try {
  plait::Connection connection({.threads = 2, .memoryLimit = "1GB"});
  connection.sql("CREATE TABLE t AS SELECT n, n * n AS sq FROM range(9) r(n)");

  const plait::Result rows = connection.sql("FROM t WHERE n > $1", {6});
  for (size_t row = 0; row < rows.rowCount(); ++row)
    std::cout << rows.value(row, 0).as<int64_t>() << " squared is "
              << rows.value(row, 1).str() << '\n';

  try {
    connection.sql("SELECT cube FROM t");
  } catch (const plait::Error &error) {
    std::cout << "a mistake at column " << error.location().column << '\n';
  }
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
