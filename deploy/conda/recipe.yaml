# For rattler-build. The versions are those of environment.yml.
package:
  name: ballast
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - >-
      cmake -S . -B package-build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX" -DBUILD_TESTING=OFF
    - cmake --build package-build --parallel "$CPU_COUNT"
    - cmake --install package-build

requirements:
  build: [gxx ==16.2.0, cmake ==4.4.4, ninja ==1.13.2]
  host:
    - libtorch ==2.14.1 cpu_mkl*
    - eigen ==5.0.1
    - libhwy ==1.4.0
    - highs ==1.15.1
    - libgrpc ==1.82.1
    - libprotobuf ==7.35.1
    - libabseil
    - libpqxx ==8.0.1
    - postgresql ==18.6
    - prometheus-cpp ==1.3.0
    - spdlog ==1.17.0
    - fmt
    - openssl
    - cli11 ==2.7.2
    - indicators ==2.3
    - nlohmann_json ==3.12.0
    - libboost-headers ==1.91.0
    - zlib-ng ==2.3.3
    - libarrow ==25.0.0
    - libparquet ==25.0.0
    - plotly ==7.1.0
    - python 3.15.*
  run: [postgresql 18.*, libstdcxx >=16.2, libtorch * cpu_mkl*]
  ignore_run_exports:
    from_package: [python]

tests:
  - script: [ballast --version, ballast-server --version, ballast-trainer --version]

about:
  summary: Decides each month what a portfolio should hold, and which orders get it there
  license: Apache-2.0
  license_file: LICENSE
