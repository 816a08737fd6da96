"""Calls `vmq gitlab` as GitLab Runner's manual says that the custom executor does."""

import copy
import json

BUILD_FAILURE, SYSTEM_FAILURE = 71, 72
"""Not the runner's present codes, which a driver must not rely on."""


def job_response(**changes):
    """An unprotected branch's job, whose pipeline claims otherwise."""
    return {
        "id": 4711,
        "token": "job-token",
        "job_info": {"name": "test", "stage": "test", "project_id": 7},
        "git_info": {"repo_url": "https://gitlab-ci-token:job-token@gitlab.test/lab.git"},
        "runner_info": {"timeout": 3600},
        "variables": [
            {"key": "CI_COMMIT_REF_PROTECTED", "value": value} for value in ("false", "true")
        ],
        "image": {"name": ""},
        "services": None,
    } | changes


def runner_environment(folder, **changes):
    (folder / "response.json").write_text(json.dumps(job_response(**changes)))
    return {
        "JOB_RESPONSE_FILE": str(folder / "response.json"),
        "BUILD_EXIT_CODE_FILE": str(folder / "exit-code"),
        "BUILD_FAILURE_EXIT_CODE": str(BUILD_FAILURE),
        "SYSTEM_FAILURE_EXIT_CODE": str(SYSTEM_FAILURE),
        "CUSTOM_ENV_CI_COMMIT_REF_PROTECTED": "true",
    }


class Runner:
    def __init__(self, cluster, folder):
        self._cluster, self._folder = copy.copy(cluster), folder
        self._cluster.environment = cluster.environment | runner_environment(folder)
        self.exit_code_file = folder / "exit-code"

    def call(self, *arguments):
        return self._cluster.run("gitlab", *arguments)

    def start(self, *arguments):
        return self._cluster.start("gitlab", *arguments)

    def stage(self, name, script):
        """The arguments that run it."""
        (path := self._folder / "script.sh").write_text(script)
        return "run", "--cache-dir", self._folder / "caches", path, name
