#include <plait/Plait.h>

#include <cstdio>

int main() {
  plait::Connection connection;
  const plait::Result result = connection.sql("SELECT 6 * $1", {7});
  std::puts(result.value(0, 0).str().c_str());
  try {
    connection.sql("SELECT * FROM missing");
  } catch (const plait::Error &error) {
    std::printf("error on line %u\n", error.location().line);
  }
}
