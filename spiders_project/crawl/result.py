"""How a run has gone so far, for the console, the exit status and the Python interface."""
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..storage.tally import Tally

if TYPE_CHECKING:
    from ..reports.audit import Audit
    from ..reports.gate.verdict import Verdict


@dataclass
class Result:
    tally: Tally = field(default_factory=Tally)  # of the rows that were stored
    notes: list[str] = field(default_factory=list)  # for the summary
    feeds: list[str] = field(default_factory=list)
    failure: str | None = None  # why the run exits 1, the gate apart
    finished: bool = False
    has_content: bool = False  # whether its feeds are worth more than earlier files in their place
    audit: "Audit | None" = None
    verdict: "Verdict | None" = None
    restored_at: float | None = None  # when an earlier run's rows had been read

    @property
    def complaint(self) -> str | None:
        """Why the exit status is 1."""
        if self.failure or self.verdict is None or self.verdict.passed:
            return self.failure
        return f"fail_on applies: {'; '.join(self.verdict.objections)}."
