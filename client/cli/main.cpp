#include "client/cli/command_line.h"

int main(int argc, char** argv) {
  return ballast::cli::run_command({argv + 1, argv + argc});
}
