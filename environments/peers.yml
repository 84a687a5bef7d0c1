# The peers that ./run bench measures against.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12 # the latest that OSQP is built for, which holds back PyTorch and NumPy
  - psycopg=3.3.3
  - numpy=2.5.4
  - pandas=3.0.6
  - scipy=1.18.1
  - pytorch=2.13.0=cpu_mkl*
  - cvxpy=1.9.2
  - clarabel=0.11.1
  - osqp=1.1.3
  - highspy=1.15.1
  - proxsuite=0.7.2
  - stable-baselines3=2.7.1
  - libopenblas=0.3.34 # for the matrix product's benchmark
