#!/bin/sh
# Six real guests, on two hosts with room for four. It needs `vmq` on the path.
set -eu

unset VMQ_URL VMQ_TOKEN
VMQ_HOME=$(mktemp -d)
export VMQ_HOME
# As root, this lets the hosts' daemons pass through without a private mount.
chmod 711 "$VMQ_HOME"

clean_up() {
    status=$?
    trap - EXIT
    show vmq down --destroy
    if [ $status = 0 ]; then rm -rf "$VMQ_HOME"; else echo "The logs are in $VMQ_HOME/logs."; fi
    exit $status
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

explain() { printf '\n# %s\n' "$*"; }
show() { printf '\n$ %s\n' "$*"; "$@"; }

first_lines() {
    printf '\n$ vmq logs %s --follow | head -3\n' "$1"
    vmq logs "$1" --follow | head -3
}

submit() { show vmq submit --image tick --memory 128M --name "$@"; }

wait_until_running() {
    tries=300
    until vmq list --state running --json | grep -q "\"name\": \"$1\""; do
        tries=$((tries - 1))
        [ $tries -gt 0 ] || { vmq why "$1"; exit 1; }
        sleep 0.2
    done
}

explain "A cluster of two hosts, each with room for two guests."
show vmq up --detach --hosts 2 --host-cpus 2 --host-memory 256M --accel tcg

explain "Four guests fit."
for name in one two three four; do submit $name --wait; done
show vmq host list
first_lines one

explain "Two more have to wait."
for name in five six; do submit $name; done
show vmq queue

explain "Each starts when room is freed."
show vmq destroy one --wait
show vmq shutdown two --wait
for name in five six; do wait_until_running $name; done
show vmq list --all
first_lines five
first_lines six

explain "Nothing is left running."
