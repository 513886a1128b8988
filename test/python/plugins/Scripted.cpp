// A plugin that the environment fills in, so one build serves many tests.

#include "plait/Plugin.h"

#include <cstdio>
#include <cstdlib>

[[gnu::constructor]] static void announce() { std::puts("the plugin ran"); }

PLAIT_PLUGIN(plugin) {
  if (const char *functions = std::getenv("PLUGIN_FUNCTIONS"))
    plugin.functions = functions;
  if (const char *kernel = std::getenv("PLUGIN_KERNEL"))
    plugin.kernels.push_back({.name = kernel});
}
