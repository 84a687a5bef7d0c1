# What Ballast is built with and runs on. ./run installs it under .env/build.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=15.3.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - libtorch=2.14.1=cpu_mkl*
  - eigen=5.0.1
  - libhwy=1.4.0
  - highs=1.15.1
  - libgrpc=1.82.1 # the latest that libparquet allows
  - libprotobuf=7.35.1
  - libpqxx=8.0.1
  - postgresql=18.6
  - prometheus-cpp=1.3.0
  - spdlog=1.17.0
  - cli11=2.7.2
  - indicators=2.3
  - libboost-headers=1.91.0
  - zlib-ng=2.3.3
  - libparquet=25.0.0
  - plotly=7.1.0 # for plotly.js, which reports embed
  - python=3.12
  - gtest=1.17.0
