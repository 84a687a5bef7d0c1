channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - buf=1.66.0
  - shellcheck=0.11.0
  - ruff=0.16.9
  - mypy=2.3.0
  - cuda-cudart-dev=12.9 # headers, to check the CUDA path
  - cuda-crt-dev_linux-64=12.9
