# The end of a template's vendor data: a shell that runs what the host sends on the channel vmq.shell,
# and answers on descriptor 3. Only the host can reach a channel. The shell outlasts any connection,
# and so a clone still has the functions and variables that its template was sent.

await_port shell || exit 1
export cloud_init=$PPID
{
    # A write to a channel blocks while the host is not connected, and a read then gives the end.
    while echo "vmq: booted" >&3; do cat <&3; done | sh
} 3<> "$(port shell)" < /dev/null > /dev/null 2>&1 &
