"""The only writer of jobs' and VMs' states, bookings and reasons."""
