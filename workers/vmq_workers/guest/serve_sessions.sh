# Installed by vmq, for `vmq exec` and `vmq cp`. On each virtio channel vmq.execN, this takes a public
# key and starts an sshd that lets root in with that key alone. Only the host can reach a channel.
# `vendor_data.py` puts ports.sh before it.

state=/run/vmq-sessions

# A write to a channel blocks while the host is not connected, and a read then gives the end.
session() {
    key=
    until [ "${key#vmq-key }" != "$key" ]; do
        echo "vmq: ready"
        read -r key || return 0
    done
    echo "${key#vmq-key }" > "$1.key"
    if ! sshd=$(PATH=$PATH:/usr/sbin:/sbin; command -v sshd); then
        echo "vmq: error it has no sshd; use an image with OpenSSH's server"
        return
    fi
    # Without PAM, sshd refuses a root whose password is locked.
    pam=
    [ ! -e /etc/pam.d/sshd ] || pam=-oUsePAM=yes
    mkdir -p -m 755 /run/sshd
    "$sshd" -i -e -f /dev/null $pam -o LogLevel=ERROR -o ClientAliveInterval=30 \
        -o AuthenticationMethods=publickey -o "AuthorizedKeysFile=$1.key" -o StrictModes=no \
        -o "ForceCommand=echo \$\$ >> $1.pids; eval \"\$SSH_ORIGINAL_COMMAND\"" 2> "$1.log"
    [ -e "$1.pids" ] || printf '\nvmq: error its sshd failed: %s\n' "$(tail -n 1 "$1.log")"
}

# Commands that have lost their client are hung up on. What an ended command left behind stays.
hang_up() {
    [ ! -e "$1.pids" ] || while read -r pid; do
        kill -0 "$pid" && kill -HUP "-$pid"
    done < "$1.pids"
    rm -f "$1".*
}

serve() {
    while :; do
        session "$state/$1" <> "$2" >&0 || sleep 1
        hang_up "$state/$1"
    done
}

serve_all() {
    await_port exec0 || return
    index=0
    while device=$(port "exec$index"); do
        serve "$index" "$device" &
        index=$((index + 1))
    done
}

# At the first boot, both the vendor data and cloud-init's per-boot scripts start it.
if mkdir -m 700 "$state" 2> /dev/null; then
    serve_all < /dev/null > /dev/null 2>&1 &
fi
