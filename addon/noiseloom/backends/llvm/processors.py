"""The processor to compile for."""

import os
from dataclasses import dataclass
from functools import cache, cached_property

from llvmlite import binding as llvm

CACHE_LINE = 64  # bytes
# Values of the environment variable NOISELOOM_CPU, which holds an x86 host to fewer features.
X86_LEVELS = {"sse4.2": ("x86-64-v2", "+sse4.2"), "avx2": ("x86-64-v3", "+avx2,+fma")}
# For each instruction set: the floats in a register, and the intrinsics that look each lane up in a register, by
# the number of entries that they reach. Those with four lanes take the index of each byte.
_VECTORS = {
    "+avx512f": (16, {16: "llvm.x86.avx512.permvar.sf.512"}),
    "+avx2": (8, {4: "llvm.x86.avx.vpermilvar.ps.256", 8: "llvm.x86.avx2.permps"}),
    "+sse4.2": (4, {4: "llvm.x86.ssse3.pshuf.b.128"}),
    "+neon": (4, {4: "llvm.aarch64.neon.tbl1.v16i8"}),
}


@dataclass(frozen=True)
class Processor:
    triple: str
    name: str
    features: str

    @cached_property
    def _vectors(self) -> tuple[int, dict[int, str]]:
        features = ["+neon"] if self.triple.startswith(("aarch64", "arm64")) else self.features.split(",")
        return next((vectors for feature, vectors in _VECTORS.items() if feature in features), (4, {}))

    @property
    def lanes(self) -> int:
        return self._vectors[0]

    @property
    def shuffles(self) -> dict[int, str]:
        return self._vectors[1]

    def machine(self) -> llvm.TargetMachine:
        _initialize()
        target = llvm.Target.from_triple(self.triple)
        # LLVM avoids gathers on AMD, but what it writes instead is slower still.
        features = self.features + ",+fast-gather" * (self.lanes == 8)
        return target.create_target_machine(cpu=self.name, features=features, opt=2, jit=True)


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
