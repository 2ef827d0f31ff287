"""The processor to compile for."""

import os
from dataclasses import dataclass
from functools import cache

from llvmlite import binding as llvm

# Values of the environment variable NOISELOOM_CPU, which holds an x86 host to fewer features.
X86_LEVELS = {"sse4.2": ("x86-64-v2", "+sse4.2"), "avx2": ("x86-64-v3", "+avx2,+fma")}


@dataclass(frozen=True)
class Processor:
    triple: str
    name: str
    features: str

    @property
    def lanes(self) -> int:
        features = self.features.split(",")
        return 16 if "+avx512f" in features else 8 if "+avx2" in features else 4

    @property
    def permute(self) -> str | None:
        """The instruction that looks each lane up in one register, if there is one."""
        return {16: "llvm.x86.avx512.permvar.sf.512", 8: "llvm.x86.avx2.permps"}.get(self.lanes)

    def machine(self) -> llvm.TargetMachine:
        _initialize()
        target = llvm.Target.from_triple(self.triple)
        return target.create_target_machine(cpu=self.name, features=self.features, opt=2, jit=True)


@cache
def _initialize() -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()


@cache
def _host() -> Processor:
    return Processor(llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


def check_host() -> None:
    """Raise unless this process can make machine code and is allowed to run it."""
    llvm.check_jit_execution()
    _host().machine()


def current() -> Processor:
    level = os.environ.get("NOISELOOM_CPU")
    if not level:
        return _host()
    if f"+{level}" not in _host().features.split(",") or level not in X86_LEVELS:
        raise ValueError(f"NOISELOOM_CPU is {level!r}; it must be sse4.2 or avx2, on a processor that has it")
    return Processor(_host().triple, *X86_LEVELS[level])
