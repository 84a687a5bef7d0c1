apiVersion: v2
name: ballast
description: Ballast's servers and trainers, on a PostgreSQL of your own
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
