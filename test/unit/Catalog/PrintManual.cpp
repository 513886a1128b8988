#include "Manual.h"

#include <cstdio>

int main() { return std::fputs(plait::functionManual().c_str(), stdout) < 0; }
