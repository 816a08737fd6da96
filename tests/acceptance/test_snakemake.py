"""The real Snakemake, with its jobs on real guests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lab.cluster import linux_cluster

PLUGINS = Path(__file__).parents[2] / "plugins"
SNAKEFILE = """
rule join:
    input: expand("counts/{word}", word=["ab", "c d"])
    output: "total"
    shell: "cat {input:q} | tr -d '\\\\n' > {output}"

rule count:
    input: "words/{word}"
    output: "counts/{word}"
    log: "logs/{word}"
    resources: runtime=10
    shell: "wc -c < {input:q} > {output:q}; echo $GREETING > {log:q}"

rule broken:
    output: "never"
    log: "logs/broken"
    shell: "echo why > {log}; echo oops >&2; exit 3"

rule in_python:
    output: "nor"
    run: pass
"""


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with linux_cluster(tmp_path_factory.mktemp("lab"), hosts=1, host_memory="256M") as cluster:
        yield cluster


@pytest.mark.slow
def test_a_workflow_fans_out_and_joins_and_a_failure_says_why(cluster, tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "words").mkdir()
    for word in ("ab", "c d"):
        (tmp_path / "words" / word).write_text(word)
    # Snakemake does not find a plugin that is installed as editable.
    path = os.pathsep.join(filter(None, (str(PLUGINS), os.environ.get("PYTHONPATH"))))
    options = "--executor vmq --vmq-image linux --vmq-network none --jobs 4 --keep-going"
    options += " --default-resources mem_mb=134 --envvars GREETING -- total never nor"

    result = subprocess.run(
        [sys.executable, "-m", "snakemake", *options.split()],
        cwd=tmp_path,
        env=cluster.environment | {"PYTHONPATH": path, "GREETING": "hello"},
        capture_output=True,
        text=True,
    )

    assert result.returncode == 1, result.stderr
    assert (tmp_path / "total").read_text() == "23", result.stderr
    assert (tmp_path / "logs" / "c d").read_text() == "hello\n"
    assert (tmp_path / "logs" / "broken").read_text() == "why\n"
    for message in ("oops", "exited with status 3", "mark in_python as a localrule"):
        assert message in result.stderr
    jobs = cluster.client.jobs.list(ended=True, name="count.*")
    assert [(job.result, job.time_s) for job in jobs] == [("succeeded", 600)] * 2
