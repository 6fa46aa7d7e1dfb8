# Describes the MONAI Application Package. Its two manifests are made from this file when the image is built.
application:
  title: prostate-cad
  version: 0.1.0
  input-formats: [file]
  output-formats: [file]

resources:
  cpu: 2
  gpu: 0
  memory: 4Gi
