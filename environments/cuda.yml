# environment.yml for a GPU host. LibTorch's CUDA builds are older and hold back Protobuf and gRPC, and nvcc
# takes no GCC after 15.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=15.3.0 # build
  - cmake=4.4.4 # build
  - ninja=1.13.2 # build
  - ccache=4.14 # build
  - lld=22.1.6 # build
  - cuda-nvcc=13.2.51 # build
  - cuda-cudart-dev=13.2 # build
  - cuda-nvrtc-dev=13.2 # build
  - cuda-nvtx-dev=13.2 # build
  - libcublas-dev=13.3 # build
  - libtorch=2.10.0=cuda130_mkl*
  - eigen=5.0.1 # build
  - libhwy=1.4.0
  - highs=1.15.1
  - libgrpc=1.78.1
  - libprotobuf=6.33.5
  - libpqxx=8.0.1
  - postgresql=18.6
  - prometheus-cpp=1.3.0
  - spdlog=1.17.0
  - cli11=2.7.2 # build
  - indicators=2.3 # build
  - nlohmann_json=3.12.0 # build
  - libboost-headers=1.91.0 # build
  - zlib-ng=2.3.3
  - libparquet=24.0.0
  - plotly=7.1.0 # build
  - python=3.15 # build
  - gtest=1.18.0 # build
