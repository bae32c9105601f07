apiVersion: v2
name: bx
description: Models act on business systems by writing sandboxed, governed, audited code
type: application
version: 0.1.0
appVersion: 0.1.0
# For sidecar containers and the sleep action.
kubeVersion: '>=1.30.0-0'
