# shellcheck shell=bash
# Builds the images of `scripts/test cluster` into archives in build/cluster, with no container registry: the base
# comes from the system's Debian mirror. Buildah keeps the layers and the compiler's cache there too.
# shellcheck source=scripts/lib/private_apt.sh
. scripts/lib/private_apt.sh

images_dir=$PWD/build/cluster

# Its mounts are in a namespace, so that a failed build leaves none.
builder() {
  TMPDIR=$images_dir/tmp unshare --mount \
    buildah --root "$images_dir/layers" --runroot "$images_dir/run" --storage-driver overlay "$@"
}

# Like debian:13-slim, it has no manuals or translations. It trusts the CAs that this machine adds, such as a proxy's.
make_base_image() {
  local mirror container own_cas=/usr/local/share/ca-certificates
  builder inspect --type image wilco-base >/dev/null 2>&1 && return
  mirror=$(debian_mirror)
  mmdebstrap --quiet --variant=apt --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-include=/usr/share/doc/*/copyright' trixie "$images_dir/base.tar" "$mirror"
  container=$(builder from scratch)
  builder add --quiet "$container" "$images_dir/base.tar" /
  [ ! -d $own_cas ] || builder add --quiet "$container" $own_cas $own_cas
  builder commit --quiet --rm "$container" wilco-base
  rm "$images_dir/base.tar"
}

make_micromamba_image() {
  local container
  builder inspect --type image wilco-micromamba >/dev/null 2>&1 && return
  container=$(builder from scratch)
  builder add --quiet "$container" "$(realpath "$(command -v micromamba)")" /bin/micromamba
  builder commit --quiet --rm "$container" wilco-micromamba
}

# build_image DOCKERFILE TARGET TAG
build_image() {
  local name=docker.io/library/wilco-$2:$3
  step "Building the image wilco-$2"
  builder bud --isolation chroot --pull-never --layers --force-rm --format docker \
    --build-arg BASE=localhost/wilco-base --build-arg MICROMAMBA=localhost/wilco-micromamba \
    --file "$1" --target "$2" --tag "$name" --tag "${name%:*}:latest" .
  rm -f "$images_dir/wilco-$2.tar"
  builder push --quiet "$name" "docker-archive:$images_dir/wilco-$2.tar:$name"
}

build_images() {
  local target version
  version=$(sed -n 's/^appVersion: "\(.*\)"/\1/p' charts/wilco/Chart.yaml)
  mkdir -p "$images_dir/tmp"
  make_base_image
  make_micromamba_image
  for target in control relay tools; do build_image docker/Dockerfile $target "$version"; done
  for target in pause prometheus systemd; do build_image tests/cluster/stand-ins.Dockerfile $target test; done
}
