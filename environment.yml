# What Ballast is built with and runs on. ./run installs it under .env/build.
# `./run install` leaves out the lines marked for the build.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=16.2.0 # build
  - cmake=4.4.4 # build
  - ninja=1.13.2 # build
  - ccache=4.14 # build
  - lld=22.1.6 # build
  - libtorch=2.14.1=cpu_mkl*
  - eigen=5.0.1 # build
  - libhwy=1.4.0
  - highs=1.15.1
  - libgrpc=1.82.1 # the latest that libparquet allows
  - libprotobuf=7.35.1
  - libpqxx=8.0.1
  - postgresql=18.6
  - prometheus-cpp=1.3.0
  - spdlog=1.17.0
  - cli11=2.7.2 # build
  - indicators=2.3 # build
  - nlohmann_json=3.12.0 # build
  - libboost-headers=1.91.0 # build
  - zlib-ng=2.3.3
  - libparquet=25.0.0
  - plotly=7.1.0 # build: reports embed plotly.js
  - python=3.15 # build
  - gtest=1.18.0 # build
