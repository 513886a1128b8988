#pragma once

// Include this before Highway. What remains is AVX3_DL, AVX2, NEON and the
// baseline. The other targets would cost as much to compile and gain little.
#define HWY_DISABLED_TARGETS                                                   \
  (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3 | HWY_SSE4 |          \
   HWY_SSSE3 | HWY_ALL_SVE | HWY_NEON_BF16)
