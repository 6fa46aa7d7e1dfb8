# Orthanc and the worker together. docs/container.md says how to start them.
name: prostate-cad

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  orthanc:
    <<: *confined
    build:
      context: ..
      dockerfile: deploy/orthanc/Dockerfile
    environment:
      ORTHANC_PASSWORD: ${ORTHANC_PASSWORD:?Choose a password, and put it in deploy/.env}
    ports:
      - ${DICOM_ADDRESS:-127.0.0.1}:4242:4242
      - 127.0.0.1:8042:8042
    networks: [default, inside]
    volumes: ["images:/var/lib/orthanc/db-v6"]

  worker:
    <<: *confined
    build: ..
    command: [serve]
    depends_on: [orthanc]
    environment:
      PROSTATE_CAD_ORTHANC: http://orthanc:8042
      PROSTATE_CAD_ORTHANC_USER: orthanc
      PROSTATE_CAD_ORTHANC_PASSWORD: ${ORTHANC_PASSWORD}
      PROSTATE_CAD_STATE: /var/holoscan/state
      PROSTATE_CAD_FORWARD: ${FORWARD:-}
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9842/health')"]
    networks: [inside]
    volumes: ["state:/var/holoscan/state"]

networks:
  inside:
    internal: true # The worker reaches Orthanc and nothing else.

volumes:
  images:
  state:
