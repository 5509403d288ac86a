"""Proving the kernels on this machine."""

from dataclasses import dataclass
from typing import NamedTuple

from . import _core


class CheckResult(NamedTuple):
    """One family of kernels on one device."""

    device: str
    name: str
    kernel: str  # the one that the device uses, where there is a choice
    failure: str  # empty if the results had the bits of one CPU thread's


@dataclass(frozen=True)
class CheckReport:
    """True if every check passed."""

    results: list[CheckResult]

    def __bool__(self) -> bool:
        return not any(result.failure for result in self.results)

    def __str__(self) -> str:
        return "\n".join(
            f"{device:<10}{'FAILED' if failure else 'ok':<8}{name}: {failure or kernel}".removesuffix(": ")
            for device, name, kernel, failure in self.results
        )


def check(device: str = "auto") -> CheckReport:
    """Runs every family of kernels on small inputs; by default on the CPU and on every GPU."""
    return CheckReport([CheckResult(*fields) for fields in _core.check(device)])
