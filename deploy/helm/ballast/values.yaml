# Built from docker/Dockerfile.
image: ballast:0.1.0
imagePullSecrets: []

# A Secret with the keys database-url, admin-token, metrics-password, tls.crt and tls.key; and with
# clientCertificates, client-ca.crt. Name one of your own, or give the contents below with --set-file.
existingSecret: ""
secrets: {}
clientCertificates: false

server:
  replicas: 2
  # Further BALLAST_ settings, such as BALLAST_RETRAIN: "nsrdmm:3".
  env: {}
  resources:
    requests: {cpu: "1", memory: 1Gi}
    limits: {memory: 4Gi}

trainer:
  replicas: 1
  env: {}
  resources:
    requests: {cpu: "2", memory: 1Gi}
    limits: {memory: 4Gi}

gpuTrainer:
  replicas: 0
  # Built with BALLAST_CUDA=1.
  image: ballast:0.1.0-cuda
  env: {BALLAST_DEVICE: cuda, BALLAST_JOBS: "4"}
  resources:
    requests: {cpu: "4", memory: 8Gi}
    limits: {memory: 16Gi, nvidia.com/gpu: 1}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
