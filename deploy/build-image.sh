#!/bin/sh
# build-image.sh [TAG [OPTIONS FOR buildah bud]] builds the MAP with no Docker engine and no image registry.
# Run it as root, with Debian's buildah and debootstrap installed. The base image is made once, and kept.
set -eu

tag=${1:-prostate-cad}
[ $# -eq 0 ] || shift
base=localhost/prostate-cad-base:bookworm
cd "$(dirname "$0")/.."

if ! buildah inspect --type image $base >/dev/null 2>&1; then
    container=$(buildah from scratch)
    trap 'buildah rm "$container" >/dev/null' EXIT
    root=$(buildah mount "$container")
    debootstrap --variant=minbase bookworm "$root"
    rm -r "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/*
    buildah commit --quiet "$container" $base
fi

# pip gets this machine's certificates for the build alone.
buildah bud --isolation chroot --pull-never --layers --tag "$tag" --build-arg BASE_IMAGE=$base \
    --volume "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}:/run/certificates.crt:ro" \
    --build-arg PIP_CERT=/run/certificates.crt "$@" .
