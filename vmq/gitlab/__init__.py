"""A driver for GitLab Runner's custom executor, which gives each CI job a VM."""
