"""The planner's view of a standing reservation."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from vmq.model.resources import Resources
from vmq.scheduling.snapshot.jobs import ANY_ARCH, Job, ReservationKey


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """A standing reservation: seats for a project's VMs, at each of some occurrences."""

    project: str
    name: str
    size: Resources
    """Of one seat."""
    where: str | None = None
    hosts: tuple[str, ...] = ()
    """One for each seat, in order."""
    starts: tuple[float, ...]
    """Of the occurrences, in order. Some may be over."""
    length_s: float

    @property
    def key(self) -> ReservationKey:
        return self.project, self.name

    @property
    def seat(self) -> Job:
        """A seat as a job, for filters and quotas."""
        return Job(
            id=0,
            size=self.size,
            submitted_at=0,
            arch=ANY_ARCH,
            where=self.where,
            project=self.project,
            user="",
        )

    def next_start(self, now: float) -> float | None:
        """Of the first occurrence that is not over."""
        index = bisect_right(self.starts, now, key=lambda start: start + self.length_s)
        return self.starts[index] if index < len(self.starts) else None

    def time_left_s(self, now: float) -> float:
        return sum(min(max(start + self.length_s - now, 0), self.length_s) for start in self.starts)

    def starts_between(self, after: float, before: float) -> tuple[float, ...]:
        return self.starts[bisect_right(self.starts, after) : bisect_left(self.starts, before)]

    def name_for(self, project: str | None) -> str:
        """As a job or a user of that project may be told. None stands for an admin."""
        if project is None:
            return f"reservation {self.project}:{self.name}"
        if project == self.project:
            return f"reservation {self.name}"
        return f"a standing reservation of project {self.project}"
