#!/bin/sh
# Installs what is missing of the system's packages, for the purposes given: run, test, slow, bench.
# vmq and its tests start servers of their own, and use no service that a package may start.
# Those of nginx, PgBouncer, HAProxy, Sentinel and Slurm are neither started nor left enabled,
# unless they were here before.
set -euf
here=$(dirname "$0")

packages_for() {
    for purpose; do
        awk -v purpose="$purpose" '$1 == purpose { print $2 }' "$here/system-packages.txt"
    done
}

is_installed() {
    # Some packages have been renamed, and now only provide the name that is asked for.
    printf '%s\n' "$installed" | grep -qxF "$1"
}

is_available() {
    LC_ALL=C apt-cache policy "$1" | grep -q 'Candidate: [0-9]'
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Install Python 3.11 or later with its headers, and what"
    echo "your system calls these packages, if you have not yet:"
    packages_for "$@" | tr -d '?' | xargs echo " "
    exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides}\n' |
    sed -n 's/^installed //p' | tr ',' '\n' | awk '{ print $1 }')

missing="" optional=""
for package in $(packages_for "$@"); do
    is_installed "${package%\?}" && continue
    case $package in
        *\?) optional="$optional ${package%\?}" ;;
        *) missing="$missing $package" ;;
    esac
done
has_python=$("$here/find-python.sh" 2>/dev/null || true)

add_available() {
    for package in $optional; do
        if is_available "$package"; then missing="$missing $package"; fi
    done
}

if [ -z "$missing" ] && [ -n "$has_python" ]; then
    add_available
    [ -n "$missing" ] || exit 0
    optional=""
fi

if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
    echo "Have root install Python 3.11 or later, and these packages:$missing" >&2
    exit 1
fi

echo "Some system packages are missing; updating apt's lists."
as_root apt-get update -qq
add_available
if [ -z "$has_python" ]; then
    version=$(LC_ALL=C apt-cache policy python3 | sed -n 's/^ *Candidate: //p')
    if dpkg --compare-versions "$version" ge 3.11; then python=python3; else python=python3.11; fi
    missing="$missing $python $python-venv $python-dev"
fi

services=""
for package in $missing; do
    case $package in
        nginx-light) is_installed nginx-common || services="$services nginx" ;;
        pgbouncer | haproxy | redis-sentinel | munge | slurmctld | slurmd) services="$services $package" ;;
    esac
done

# Debian asks this program before it starts a service. If the site has one, that one decides.
policy=/usr/sbin/policy-rc.d has_own_policy=""

disable_services() {
    [ -z "$has_own_policy" ] || as_root rm -f "$policy"
    for service in $services; do
        [ -e "/etc/init.d/$service" ] || continue
        as_root update-rc.d "$service" disable
        [ ! -d /run/systemd/system ] || as_root systemctl disable --now --quiet "$service"
    done
}

trap disable_services EXIT
trap 'exit 1' HUP INT TERM
if [ -n "$services" ] && [ ! -e "$policy" ]; then
    has_own_policy=yes
    unwanted='*nginx* | *pgbouncer* | *haproxy* | *sentinel* | *munge* | *slurm*'
    printf '#!/bin/sh\ncase $* in %s) exit 101 ;; esac\n' "$unwanted" |
        as_root tee "$policy" >/dev/null
    as_root chmod 755 "$policy"
fi

echo "Installing:$missing"
# shellcheck disable=SC2086 # a list of words
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
