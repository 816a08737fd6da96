# The end of the vendor data of a guest that boots in order to run a command.

await_port status || exit 1
prepare_runner
take_command
{
    # The user's own cloud-init data, which may install what the command needs, comes after ours.
    while kill -0 "$PPID"; do sleep 0.1; done
    start_relays
    run
    poweroff || poweroff -f
} < /dev/null > /dev/null 2>&1 &
