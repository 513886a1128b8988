name: plait-tidy
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Unlike 21, which builds Plait, clang-tidy 22 does not walk system headers:
  # MLIR's alone cost more than everything else together.
  - clang-tools=22.1
  # For the compiler's own headers.
  - clang-22
