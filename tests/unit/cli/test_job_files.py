"""Job files, alone and under options."""

import base64
import gzip
from datetime import UTC, datetime

import click
import pytest

from tests.lab.ssh_keys import ADA_KEY, BO_KEY
from vmq.cli.job_options import JobOption, job_options
from vmq.cli.job_requests import job_requests
from vmq.model.commands import Command
from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec, Quota
from vmq.model.texts import MAX_FILE_MIB
from vmq.model.units import MIB


@click.command()
@job_options
def describe(**options):
    (request,) = job_requests(options)
    return request.spec


def spec_of(*arguments):
    return describe.main(list(map(str, arguments)), standalone_mode=False)


@pytest.fixture
def read(tmp_path):
    def read(content, *options):
        path = tmp_path / "job.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return spec_of("-f", path, *options)

    return read


def test_options_that_are_left_out_keep_the_defaults_of_the_model():
    assert spec_of("--image", "tick") == JobSpec(image="tick")


def test_every_option_is_a_field_of_a_job():
    names = {option.name for option in describe.params if isinstance(option, JobOption)}
    assert names <= vars(JobSpec(image="tick")).keys()


def test_a_file_gives_every_kind_of_value_with_paths_relative_to_itself(read, tmp_path):
    (tmp_path / "init.yaml").write_bytes(b"#cloud-config\r\n")
    (tmp_path / "keys.pub").write_text(f"# ours\n{ADA_KEY}\n\n{BO_KEY}\n")
    spec = read("""
        image = "debian"
        cpus = 4
        memory = "8G"
        time = "2h30m"
        quota = "Private"
        keep = false
        no-preempt = true
        at = 2030-01-31T14:00:00+01:00
        data_disks = ["1G", "512M"]
        network = "lab"
        user_data = "init.yaml"
        ssh_keys = ["keys.pub"]
        resources = { Matlab = 2 }
    """)
    assert spec == JobSpec(
        image="debian",
        cpus=4,
        memory_mib=8192,
        time_s=9000,
        quota=Quota.PRIVATE,
        keep=False,
        preemptible=False,
        at=datetime(2030, 1, 31, 13, tzinfo=UTC),
        data_disks_mib=(1024, 512),
        networks=("lab",),
        user_data="#cloud-config\n",
        ssh_keys=(ADA_KEY, BO_KEY),
        resources={"Matlab": 2},
    )


@pytest.mark.parametrize(
    ("value", "time_s"), [("02:00:00", 7200), ('"02:00:00"', 7200), ('"1-00:00:00"', 86_400)]
)
def test_a_time_limit_may_be_written_as_for_slurm(read, value, time_s):
    assert read(f'image = "tick"\ntime = {value}').time_s == time_s


def test_gzipped_user_data_is_sent_as_it_is(read, tmp_path):
    (tmp_path / "init").write_bytes(packed := gzip.compress(b"#cloud-config\r\n"))
    spec = read('image = "tick"\nuser_data = "init"')
    assert (base64.b64decode(spec.user_data), spec.user_data_base64) == (packed, True)


def test_options_override_the_file(read):
    content = 'image = "tick"\ncpus = 2\nkeep = true\nnetworks = ["a", "b"]'
    spec = read(content, "--cpus", 3, "--no-keep", "--network", "none")
    assert spec == JobSpec(image="tick", cpus=3, keep=False, networks=())


def test_an_empty_list_of_networks_means_none(read):
    assert read('image = "tick"\nnetworks = []').networks == ()


def test_a_file_saved_on_windows_and_typed_loosely_reads_the_same(read):
    content = '\ufeffImage = " tick "\r\nCPUS = "2"\r\nMemory = "1 gb"\r\nKeep = "yes"\r\n'
    assert read(content) == JobSpec(image="tick", cpus=2, memory_mib=1024, keep=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('memroy = "1G"', "no key 'memroy'; did you mean memory"),
        ("memory = 512", "memory: '512' is not a size"),
        ("time = 90", "time: '90' is not a span"),
        ("cpus = true", "cpus: 'True' is not a valid integer"),
        ("cpus = [1]", "cpus: write a single value"),
        ('at = "01/02/2030"', "at: '01/02/2030' is not a time"),
        ("cpus = 1\nCPUs = 2", "CPUs is given twice"),
        ("preempt = true\nno_preempt = true", "no_preempt is given twice"),
        ('[job]\nname = "a"', "under no .heading."),
        ("wait = true", "no key 'wait'"),
        ("cpus =\xa02", "there is a no-break space there"),
        ("cpus: 2", "not valid TOML.*line 2"),
        ('user_data = "gone.yaml"', "cannot read .*gone.yaml"),
        ('networks = ["none", "lab"]', "cannot be given with another"),
        pytest.param("x = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * (MAX_FILE_MIB * MIB), "too large", id="large"),
    ],
)
def test_an_error_is_named(read, content, cause):
    with pytest.raises(Invalid, match=cause):
        read(f'image = "tick"\n{content}')


def test_other_encodings_are_refused(read):
    with pytest.raises(Invalid, match="save it as UTF-8"):
        read('image = "tick"'.encode("utf-16"))


def test_a_private_key_is_never_sent(tmp_path):
    key = tmp_path / "id"
    key.write_text("-----BEGIN OPENSSH PRIVATE KEY-----\n")
    with pytest.raises(Invalid, match="id: line 1: it is a private key"):
        spec_of("--image", "tick", "--ssh-key", key)


@click.command()
@job_options
def describe_steps(**options):
    return {each.spec.name: each.spec for each in job_requests(options)}


@pytest.fixture
def read_steps(tmp_path):
    def read(content, *options):
        (tmp_path / "steps.toml").write_text(f'image = "tick"\n{content}')
        arguments = ["-f", str(tmp_path / "steps.toml"), *options]
        return describe_steps.main(arguments, standalone_mode=False)

    return read


def test_a_file_holds_a_command_and_an_array(read, tmp_path):
    (tmp_path / "lines").write_text("a\n\nb c\n")
    spec = read("""
        image = "tick"
        command = ["make", "-j", 4]
        each_line = "lines"
        throttle = 2
        fetch = "out"
        env = { CI = true, N = 1 }
    """)
    env = {"CI": "true", "N": "1"}
    assert spec.command == Command(argv=("make", "-j", "4"), env=env, results=("out",))
    assert (spec.entries, spec.throttle) == (("a", "b c"), 2)
    assert read('image = "tick"\ncommand = "a | b"').command.argv == ("sh", "-c", "a | b")


@pytest.mark.parametrize("heading", ["[steps.{}]", "[Step.{}]", '[[steps]]\nname = "{}"'])
def test_steps_take_the_defaults_of_the_file_and_the_name_of_the_workflow(read_steps, heading):
    content = f"""
        cpus = 2
        env = ["A=1", "B=1"]
        {heading.format("first")}
        command = ["one"]
        cpus = 4
        env = ["B=2"]
        {heading.format("last")}
        command = ["two"]
        after = ["first.3", "elsewhere"]
    """
    first, last = read_steps(content).values()
    assert (first.name, first.cpus, first.command.env) == ("first", 4, {"A": "1", "B": "2"})
    assert (last.cpus, last.after) == (2, ("first.3", "elsewhere"))
    named = read_steps(content, "--name", "v2", "--cpus", "8")
    assert (named["v2.first"].cpus, named["v2.last"].after) == (8, ("v2.first.3", "elsewhere"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[steps.a]\ncomand = 'x'", "step a: there is no key 'comand'; did you mean command"),
        ("[steps.a]\ncommand = []", "step a: the command is empty"),
        ("[steps.a]\ncommand = {}", "write a line for the shell"),
        ("[steps.a]\nfetch = 'out'", "step a: fetch, env and boot_timeout need a command"),
        ("[steps.a]\nname = 'b'", "named by its heading"),
        ("[steps.'a b']", "not a valid job name"),
        ("[steps]\ncpus = 1", "under a heading like"),
        ("[[steps]]\ncpus = 1", "under a heading like"),
        ("steps = 3", "under a heading like"),
        ("[steps.a]\n[step.a]", "two steps called a"),
        ("array = '9-1'", "must rise"),
    ],
)
def test_an_error_in_a_step_is_named(read_steps, content, cause):
    with pytest.raises(Invalid, match=cause):
        read_steps(content)
