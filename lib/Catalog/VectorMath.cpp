#include "plait/Catalog/VectorMath.h"

#include <vector>

#define PLAIT_FOR_EACH_FUNCTION(X)                                             \
  X(acos, 1)                                                                   \
  X(acosh, 1)                                                                  \
  X(asinh, 1)                                                                  \
  X(atanh, 1)                                                                  \
  X(asin, 1)                                                                   \
  X(atan, 1)                                                                   \
  X(atan2, 2)                                                                  \
  X(cbrt, 1)                                                                   \
  X(cos, 1)                                                                    \
  X(cosh, 1)                                                                   \
  X(erf, 1)                                                                    \
  X(exp, 1)                                                                    \
  X(expm1, 1)                                                                  \
  X(log, 1)                                                                    \
  X(log10, 1)                                                                  \
  X(log1p, 1) X(log2, 1) X(pow, 2) X(sin, 1) X(sinh, 1) X(tan, 1) X(tanh, 1)

#ifdef __x86_64__
#define PLAIT_FOR_EACH_WIDE_FORM(X, name, arity)                               \
  X(name, arity, d, 4)                                                         \
  X(name, arity, d, 8) X(name, arity, f, 8) X(name, arity, f, 16)
#else
#define PLAIT_FOR_EACH_WIDE_FORM(X, name, arity)
#endif

#define PLAIT_FOR_EACH_FORM(X, name, arity)                                    \
  X(name, arity, d, 1)                                                         \
  X(name, arity, d, 2)                                                         \
  X(name, arity, f, 1)                                                         \
  X(name, arity, f, 4) PLAIT_FOR_EACH_WIDE_FORM(X, name, arity)

// sleef.h declares only the forms that the compiler's flags allow, and nothing
// here needs more than their addresses. Each form picks the best instructions
// for its width by itself.
#define PLAIT_DECLARE_FORM(name, arity, type, lanes)                           \
  extern "C" void Sleef_##name##type##lanes##_u10();
#define PLAIT_DECLARE(name, arity)                                             \
  PLAIT_FOR_EACH_FORM(PLAIT_DECLARE_FORM, name, arity)
PLAIT_FOR_EACH_FUNCTION(PLAIT_DECLARE)

namespace plait {

unsigned vectorBits() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return 512;
  if (__builtin_cpu_supports("avx"))
    return 256;
#endif
  return 128;
}

std::span<const MathRoutine> mathRoutines() {
#define PLAIT_LIST_FORM(name, arity, type, lanes)                              \
  {#name,                                                                      \
   arity,                                                                      \
   #type[0] == 'd' ? 64 : 32,                                                  \
   lanes,                                                                      \
   "Sleef_" #name #type #lanes "_u10",                                         \
   Sleef_##name##type##lanes##_u10},
#define PLAIT_LIST(name, arity)                                                \
  PLAIT_FOR_EACH_FORM(PLAIT_LIST_FORM, name, arity)
  static const std::vector<MathRoutine> routines = [] {
    std::vector<MathRoutine> all{PLAIT_FOR_EACH_FUNCTION(PLAIT_LIST)};
    std::erase_if(all, [](const MathRoutine &routine) {
      return routine.bits * routine.lanes > vectorBits();
    });
    return all;
  }();
  return routines;
}

const MathRoutine *findMathRoutine(std::string_view name, unsigned bits,
                                   unsigned lanes) {
  for (const MathRoutine &routine : mathRoutines())
    if (routine.name == name && routine.bits == bits && routine.lanes == lanes)
      return &routine;
  return nullptr;
}

} // namespace plait
