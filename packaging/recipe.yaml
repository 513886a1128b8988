# The conda package: `make conda-package`, or rattler-build with conda-forge.
context:
  llvm: 21.1.8

package:
  name: plait
  version: 0.1.0

source:
  path: ..

build:
  # One environment, as in a checkout: clang finds headers beside itself.
  merge_build_and_host_envs: true
  script:
    - export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT
    # The library and its headers go into the prefix, not into the Python package.
    - >-
      $PYTHON -m pip install . --verbose --no-build-isolation --no-deps
      --config-settings 'wheel.install-dir=${SKBUILD_DATA_DIR}'

requirements:
  host:
    - mlir ==${{ llvm }}
    - llvmdev ==${{ llvm }}
    - clangxx ==${{ llvm }}
    - lld ==${{ llvm }}
    - cmake
    - ninja
    - libarrow 24.*
    - libparquet 24.*
    - onnx 1.21.*
    - libprotobuf
    - fast_float
    - simdjson
    - libiconv
    - tbb-devel
    - libhwy
    - sleef
    - libutf8proc
    - xxhash
    - re2
    - libabseil
    - openssl
    - cli11
    - libedit
    - python 3.12.*
    - nanobind
    - scikit-build-core
    - pip
  # The other libraries name themselves, through their run exports.
  run:
    - libmlir21 ==${{ llvm }}
    - libllvm21 ==${{ llvm }}
    - tzdata
    - python
    - pyarrow 24.*
    - numpy

tests:
  - script:
      - test "$(plait --format csv -c 'SELECT 6 * 7 AS answer' | tail -n 1)" = 42
      - python -c "import plait; assert plait.sql('SELECT 42 a').arrow()['a'][0].as_py() == 42"
      - plait-opt --show-dialects
      - test -f "$PREFIX/lib/cmake/Plait/PlaitConfig.cmake"

about:
  summary: An embedded analytics engine that compiles SQL through MLIR
  license: Apache-2.0
  license_file: LICENSE
