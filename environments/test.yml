# Drives the real programs in tests/system.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - grpcio=1.80.0 # the latest whose Protobuf is built for this Python
  - protobuf=6.33.5
  - psycopg=3.3.3
  - numpy=2.5.5
  - pandas=3.0.6
  - scipy=1.18.1
  - fastparquet=2025.12.0
