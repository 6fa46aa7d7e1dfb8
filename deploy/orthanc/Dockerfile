# Debian's Orthanc, with the plugin. Build it from the repository's root.
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends orthanc orthanc-dicomweb orthanc-python python3 \
    && rm -rf /var/lib/apt/lists/* /etc/orthanc/*
COPY --chmod=644 deploy/orthanc/orthanc.json /etc/orthanc/
COPY --chmod=644 app/pacs/orthanc_plugin.py /usr/share/orthanc/

# Without this, each DICOM image waits on a delayed acknowledgement.
ENV TCP_NODELAY=1
USER orthanc
EXPOSE 4242 8042
CMD ["sh", "-c", ": \"${ORTHANC_PASSWORD:?must be set}\" && exec /usr/sbin/Orthanc /etc/orthanc/"]
