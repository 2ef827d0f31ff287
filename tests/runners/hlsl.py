"""Execute HLSL: glslang compiles it to SPIR-V, and SPIRV-Cross turns that into GLSL for the GLSL runner."""

import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pytest

from . import glsl

LINUX_ONLY = pytest.mark.linux_only(reason="It runs Linux's glslang and SPIRV-Cross")


def run(source: str, body: str, inputs: np.ndarray, uniforms: Mapping[str, float] | None = None) -> np.ndarray:
    """`body` is statements that read `float4 inputs` and return a float4. The arrays are (n, 4)."""
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "shader.hlsl"), Path(folder, "shader.spv")
        text.write_text(f"{source}\nfloat4 main(float4 inputs : TEXCOORD0) : SV_Target {{\n{body}\n}}\n", "utf-8")
        _output_of("glslangValidator", "-D", "-V", "-Od", "-S", "frag", "-e", "main", "-o", binary, text)
        names = ("--rename-interface-variable", "in", "0", "given", "--rename-interface-variable", "out", "0", "made")
        options = ("--version", "330", "--no-420pack-extension", "--glsl-emit-ubo-as-plain-uniforms")
        translated = _output_of("spirv-cross", binary, *options, *names)
    # The stage's input and output become plain variables, and its main a function.
    library = re.sub(r"(?m)^#version.*|^(layout\(.*\) )?(in|out) ", "", translated).replace(" main()", " stage()")
    block = re.search(r"(?m)^uniform \w+ (\w+);", library)
    body = "given = vec4(inputs[0], inputs[1], inputs[2], inputs[3]); stage();"
    body += "".join(f"outputs[{k}] = made[{k}];" for k in range(4))
    return glsl.run(library, body, inputs, 4, uniforms={f"{block[1]}.{n}": x for n, x in (uniforms or {}).items()})


def _output_of(*command) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise glsl.CompileError(result.stdout + result.stderr)
    return result.stdout
