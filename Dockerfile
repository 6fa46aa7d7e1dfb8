# The MONAI Application Package (MAP). It needs no GPU, no CUDA and, once built, no network.
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

# The fonts let the report draw a patient's name in any script.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3-venv \
        fontconfig fonts-noto-cjk fonts-noto-core libfribidi0 \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv
ENV PATH=/opt/holoscan/app/bin:/opt/venv/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

# For a network that inspects TLS: the path, during the build, of its certificate bundle.
ARG PIP_CERT
WORKDIR /tmp/source
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
    | pip install --no-cache-dir --constraint constraints.txt --requirement /dev/stdin

ENV PYTHONPATH=/opt/holoscan/app \
    HOLOSCAN_APPLICATION=/opt/holoscan/app \
    HOLOSCAN_CONFIG_PATH=/var/holoscan/app.yaml \
    HOLOSCAN_DOCS_PATH=/opt/holoscan/docs \
    HOLOSCAN_INPUT_PATH=/var/holoscan/input \
    HOLOSCAN_LOGS_PATH=/var/holoscan/logs \
    HOLOSCAN_MODEL_PATH=/opt/holoscan/models \
    HOLOSCAN_OUTPUT_PATH=/var/holoscan/output \
    HOLOSCAN_WORKDIR=/var/holoscan
COPY . .
# Holoscan makes its symbolic links at its first import, which must therefore be root's.
RUN chmod -R a+rX . \
    && pip install --no-cache-dir --no-deps --target /opt/holoscan/app . \
    && python -c "import prostate_cad.operators.domain.sdk" \
    && useradd --uid 1000 --create-home holoscan \
    && install -d -o holoscan -g holoscan /var/holoscan /var/holoscan/input /var/holoscan/output \
        /var/holoscan/logs /var/holoscan/state \
    && cp app/__main__.py /opt/holoscan/app/ \
    && cp -r model_artifacts /opt/holoscan/models && rm /opt/holoscan/models/__init__.py \
    && cp -r docs /opt/holoscan/docs && cp README.md LICENSE /opt/holoscan/docs/ \
    && cp app.yaml /var/holoscan/ \
    && install deploy/map/tools /var/holoscan/tools \
    && python deploy/map/manifests.py app.yaml /etc/holoscan \
    && rm -r /tmp/source

LABEL org.opencontainers.image.title="prostate-cad" \
      org.opencontainers.image.version="0.1.0" \
      org.opencontainers.image.description="Finds prostate cancer on MRI. For research use only. Not for diagnosis. The models are for non-commercial use." \
      org.opencontainers.image.licenses="Apache-2.0 AND CC-BY-NC-4.0"
WORKDIR /var/holoscan
USER 1000:1000
ENTRYPOINT ["/var/holoscan/tools"]
