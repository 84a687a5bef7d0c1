# Checks deploy/, and plays an operator in tests/system.
channels: [conda-forge, nodefaults]
dependencies:
  - prometheus=2.34.0
  - kubernetes-helm=4.2.0
  - docker-compose=5.5.1
  - grpcurl=1.9.3
  - rattler-build=0.63.0
  - nodejs=26.10.0
