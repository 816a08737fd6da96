#!/bin/sh
# Usage, as root in a mount namespace of its own: bootstrap.sh SCRATCH SUITE MIRROR PACKAGES > TAR
set -eu
root=$1/root

# In memory, dpkg's many syncs cost nothing, and no file of root's is left behind.
mkdir "$root"
mount -t tmpfs -o mode=755 root "$root"
debootstrap --variant=minbase "$2" "$root" "$3" >&2

# debootstrap cannot resolve virtual packages, so apt does the rest, and may start no service.
cp /etc/hosts "$root/etc/hosts"
printf '#!/bin/sh\nexit 101\n' > "$root/usr/sbin/policy-rc.d"
chmod +x "$root/usr/sbin/policy-rc.d"
mount -t proc proc "$root/proc"
export DEBIAN_FRONTEND=noninteractive
chroot "$root" apt-get update >&2
chroot "$root" apt-get install --yes --no-install-recommends $4 >&2

cd "$root"
rm usr/sbin/policy-rc.d var/cache/apt/archives/*.deb var/cache/apt/*.bin var/lib/apt/lists/*_*
tar --create --one-file-system .
