# Makes a booted guest a template, and gives each clone an identity of its own. The names of the
# functions for a clone begin with `set`. They use only the shell's builtins, since under emulation
# each program that is started takes tens of milliseconds.

reseed=/var/lib/vmq/reseed
host_keys=/etc/ssh/ssh_host_

# It prints one line: cloud-init's result in JSON, or `stopping` if the guest is going down.
await_user_data() {
    while kill -0 "$cloud_init"; do sleep 0.1; done
    if [ "$(systemctl is-system-running --wait)" = stopping ]; then
        printf stopping
    else
        tr -d '\n' < /run/cloud-init/result.json
    fi
}

# PROGRAM, as a format for printf
install_reseed() {
    mkdir -p "${reseed%/*}" && printf "$1" > "$reseed" && chmod 700 "$reseed" &&
        mkfifo /run/vmq/seed && start_reseed
}

forget_host_name() {
    : > /etc/hostname
}

# TYPE...
forget_host_keys() {
    [ -d /etc/ssh ] || return 0
    rm -f "$host_keys"*
    for type in "$@"; do
        (umask 077 && : > "$host_keys${type}_key") && : > "$host_keys${type}_key.pub" || return
    done
}

# KEY, which stood in for the owner's. It shows where cloud-init puts keys, and after which options.
forget_owner_keys() {
    cut -d: -f6 /etc/passwd | sort -u | while read -r home; do
        file=$home/.ssh/authorized_keys
        grep -F "$1" "$file" | while IFS= read -r line; do
            printf '%s\n%s\n' "$file" "${line%%"$1"*}"
        done
        if grep -qF "$1" "$file"; then
            others=$(grep -vF "$1" "$file")
            printf '%s\n' "$others" > "$file"
        fi
    done > /run/vmq/key-places
}

# Pages of zeros are not saved, and so need not be restored. Freed pages are the first to be used
# again, so in a large guest it is enough to write somewhat more than it has used.
shrink_memory() {
    sync
    used_mib=$(($(memory_mib MemTotal) - $(memory_mib MemFree)))
    echo 3 > /proc/sys/vm/drop_caches
    zeros_mib=$(($(memory_mib MemAvailable) * 7 / 8))
    [ "$zeros_mib" -lt $((used_mib + 512)) ] || zeros_mib=$((used_mib + 512))
    # If that is too much after all, the kernel ends dd and nothing else.
    (
        echo 1000 > /proc/self/oom_score_adj
        exec dd if=/dev/zero of=/dev/null bs="${zeros_mib}M" count=1
    )
}

# FIELD
memory_mib() {
    awk -v field="$1:" '$1 == field { print int($2 / 1024) }' /proc/meminfo
}

# The last step before the save: it reads and starts all that a clone would have to.
stand_by() {
    unset cloud_init
    cat /etc/hostname /etc/hosts /etc/machine-id "$host_keys"* "$on_reboot"
    start_relays
    start_reseed
    mkfifo /run/vmq/go /run/vmq/gone
    {
        setsid sh -c 'read -r _ < /run/vmq/go; exec > /run/vmq/stdout 2> /run/vmq/stderr
            cd /work && . /run/vmq/command'
        echo $? > /run/vmq/gone
    } &
    # A clone is given the time, so for its first seconds nothing need watch its clock.
    read -r watcher < /run/vmq-clock/pid && kill -STOP "$watcher"
    { sleep 6; kill -CONT "$watcher"; } &
    sync
    sleep 1
}

start_reseed() {
    "$reseed" <> /run/vmq/seed > /dev/urandom &
    reseeding=$!
}

# RECORD, as a format for printf
set_clock_and_seed() {
    printf "$1" > /run/vmq/seed && wait "$reseeding"
}

# ID. Here and below no file is cut short, which ext4 would write to the disk at once.
set_machine_id() {
    echo "$1" 1<> /etc/machine-id || return
    dbus=/var/lib/dbus/machine-id
    [ -h "$dbus" ] || [ ! -e "$dbus" ] || echo "$1" 1<> "$dbus"
}

# NAME
set_host_name() {
    echo "$1" > /proc/sys/kernel/hostname && echo "$1" >> /etc/hostname || return
    echo "127.0.1.1 $1" >> /etc/hosts
}

# TYPE PRIVATE PUBLIC
set_host_key() {
    [ -d /etc/ssh ] || return 0
    printf %s "$2" >> "$host_keys$1_key" && printf '%s\n' "$3" >> "$host_keys$1_key.pub"
}

# KEY...
set_owner_keys() {
    while IFS= read -r file && IFS= read -r options; do
        for key in "$@"; do
            printf '%s%s\n' "$options" "$key" >> "$file" || return
        done
    done < /run/vmq/key-places
}

# In place of no_input.sh's, which would start two programs before the command.
start_command() {
    echo > /run/vmq/go
    read -r status < /run/vmq/gone
    exit "$status"
}

# The disks of a clone's attachments were not there when its template booted.
find_new_disks() {
    echo 1 > /sys/bus/pci/rescan
}

# For a guest whose disk is about to be deleted.
power_off_at_once() {
    echo o > /proc/sysrq-trigger || poweroff -f
}
