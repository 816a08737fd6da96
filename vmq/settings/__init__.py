"""The settings of the services, from a TOML file and `VMQ_*` variables."""
