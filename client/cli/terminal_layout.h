#pragma once

#include <string_view>

#include "client/cli/output.h"

// Text and tables that keep within the 80 columns of a terminal.
namespace ballast::cli {

/// Breaks the text at spaces. Each line after the first is indented by `indent`.
void print_wrapped(std::string_view text, std::size_t indent = 0);

/// Prints names on the left and figures to the right, under the headings in the first row, which may take several
/// lines. Columns that do not fit go on in another block, which repeats the names.
void print_fitted_table(const Rows& rows);

}  // namespace ballast::cli
