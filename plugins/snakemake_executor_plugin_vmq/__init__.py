"""`snakemake --executor vmq`. Snakemake finds the plugin by this package's name."""

from snakemake_interface_executor_plugins.settings import CommonSettings

from snakemake_executor_plugin_vmq.executor import Executor
from snakemake_executor_plugin_vmq.jobs import ExecutorSettings

# The plugin carries each job's files, so to Snakemake its folder seems to be shared.
common_settings = CommonSettings(
    non_local_exec=True, implies_no_shared_fs=False, job_deploy_sources=False
)

__all__ = ["Executor", "ExecutorSettings", "common_settings"]
