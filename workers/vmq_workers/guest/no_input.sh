prepare_input() {
    :
}

start_command() {
    exec setsid sh /run/vmq/command
}
