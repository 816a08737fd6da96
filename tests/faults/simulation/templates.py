"""What must hold of templates and their clones."""

from tests.fakes.guest_shell import is_unready
from tests.faults.simulation.promises import require

_SAME = ("project", "image", "user_data", "cpus", "memory_mib", "platform")


class TemplateAuditor:
    def __init__(self, cluster):
        self.cluster = cluster
        self._builders = {}
        """The spec of each VM in whose name a template was built."""
        self._commanded = {}

    def check(self):
        for host in self.cluster.hosts.values():
            for guest in host.hypervisor.templates:
                self._check_template(guest.vm)
            for guest, builder in host.hypervisor.clones:
                self._check_clone(guest, self._builders[builder])
            self.cluster.counts["clones"] = max(self.cluster.counts["clones"], len(self._commanded))

    def _check_template(self, vm):
        self._builders[vm.id] = vm
        is_bare = not (vm.command or vm.attachments or vm.cdrom) and len(vm.ssh_keys) == 1
        require(13, is_bare, f"the template of job {vm.job_id} has something of that job")

    def _check_clone(self, guest, template):
        vm = guest.vm
        for field in (*_SAME, *["user"] * self.cluster.is_isolated):
            is_same = getattr(vm, field) == getattr(template, field)
            require(13, is_same, f"{vm.id} was cloned from a template with another {field}")
        if "command" in guest.requests:
            has_identity = vm.id.replace("-", "") in guest.requests.get("identity", "")
            require(13, has_identity, f"{vm.id} was given its command before its identity")
            self._commanded[id(guest)] = guest

    def not_converged(self):
        """The table lists the templates that the hosts have, and no build is left."""
        cluster = self.cluster
        rows = cluster.sql("SELECT host, id FROM templates WHERE error IS NULL").fetchall()
        held = {
            (host.name, name)
            for host in cluster.hosts.values()
            for name in host.files.listing(host.settings.state_dir / "templates")
        }
        if differences := held.symmetric_difference(rows):
            return f"the table and the hosts differ on the templates {sorted(differences)}"
        for host, guest in cluster.guests():
            if guest.vm.name == "template" or (is_unready(host, guest) and not guest.vm.command):
                return f"{guest.vm.id} still has a template's identity on {host.name}"
        return None
