#!/bin/sh
# Installs SeaweedFS, the tests' S3 server, in .cache/seaweedfs. Debian lacks it; conda-forge has it.
set -eu
version=4.09 # 4.18 works too, but takes no object for 15 s after each start
prefix=$(cd "$(dirname "$0")/.." && pwd)/.cache/seaweedfs

if ls "$prefix/conda-meta/seaweedfs-$version-"* >/dev/null 2>&1; then
    exit 0
fi
for installer in micromamba mamba conda; do
    if command -v "$installer" >/dev/null; then
        echo "Installing SeaweedFS $version in $prefix"
        rm -rf "$prefix"
        exec "$installer" create --yes --quiet --prefix "$prefix" \
            --override-channels --channel conda-forge "seaweedfs=$version"
    fi
done
command -v weed >/dev/null ||
    echo "The tests of S3 will fail: install micromamba, or put SeaweedFS's \`weed\` on the PATH." >&2
