#!/bin/sh
# Installed by vmq. A guest's system clock stands still while the guest is paused, suspended or
# switched over to another host, but its hardware clock follows the host's. Whenever the hardware
# clock has gained on the uptime, this moves the system clock forward to it. At other times it leaves
# the system clock to NTP and to the user. It needs only a POSIX shell and what busybox has.

rtc=/sys/class/rtc/rtc0/since_epoch

# The hardware clock is read in whole seconds, and was started from a whole second, so on average
# its reading is one second slow.
catch_up() {
    [ "$(date +%s)" -gt "$1" ] || date -s "@$(($1 + 1))"
}

watch() {
    known_cs=0
    while read -r now < "$rtc" && read -r uptime _ < /proc/uptime; do
        # The 1 keeps a fraction such as 08 from being read as octal.
        lead_cs=$(((now - ${uptime%.*} + 1) * 100 - 1${uptime#*.}))
        if [ $((lead_cs - known_cs)) -ge 100 ]; then
            catch_up "$now"
            known_cs=$lead_cs
        elif [ $((known_cs - lead_cs)) -ge 500 ]; then
            known_cs=$lead_cs # someone has set the hardware clock back
        fi
        sleep 0.5
    done
}

# At the first boot, both the vendor data and cloud-init's per-boot scripts start it.
if [ -r "$rtc" ] && mkdir /run/vmq-clock 2> /dev/null; then
    watch < /dev/null > /dev/null 2>&1 &
    echo $! > /run/vmq-clock/pid
fi
