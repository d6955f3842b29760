#!/usr/bin/env bash
# Builds the image without a registry or a Docker engine, and runs the demo in it. Needs root.
# Usage: image.sh [FOLDER]; FOLDER keeps the Debian base between runs.
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
base=${1:-$scratch/base}
export BUILDAH_ISOLATION=chroot
buildah() { command buildah --storage-driver vfs --root "$scratch/root" --runroot "$scratch/run" "$@"; }

[ -x "$base/usr/bin/python3" ] ||
    debootstrap --variant=minbase --include=python3-venv,ca-certificates bookworm "$base" >/dev/null

# pip in the build trusts the authorities that this machine trusts.
authorities=/etc/ssl/certs/ca-certificates.crt
container=$(buildah from scratch)
buildah add --quiet "$container" "$base" /
buildah copy --quiet "$container" $authorities $authorities
buildah config --env PIP_CERT=$authorities --env PATH=/usr/sbin:/usr/bin "$container"
buildah commit --quiet --rm "$container" base >/dev/null

buildah build --pull-never --build-arg BASE=localhost/base --tag rootward . >"$scratch/log" 2>&1 ||
    { cat "$scratch/log"; exit 1; }

container=$(buildah from --pull-never localhost/rootward)
inside() { buildah run "$container" -- "$@"; }
expect() { [ "$2" = "$3" ] || { echo "$1 is '$2', not '$3'" >&2; exit 1; }; }

expect "the user" "$(inside id -u)" 10001
expect "what the user may write" "$(inside find /opt/rootward /var/lib/rootward -writable)" /var/lib/rootward
inside python3 -c 'import confluent_kafka'
first_cause='import json, sys; print(json.loads(sys.stdin.readlines()[-1])["ranking"][0]["service"])'
expect "the demo's cause" "$(inside rootward demo --json | python3 -c "$first_cause")" orders-db
echo "The image runs the demo as non-root. Rootward adds $(inside du -sm /opt/rootward | cut -f1) MiB to the base."
