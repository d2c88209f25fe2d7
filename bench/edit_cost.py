#!/usr/bin/env python3
"""Times `cargo build` beside CMake's Ninja on the same files, flags and job count. Needs no GPU.

Usage: CUDA_PATH=$(scripts/toolkit chosen) bench/edit_cost.py [small] [templates] [heavy] [thrust] [many]
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

REPOSITORY = Path(__file__).resolve().parent.parent
JOBS = 2
ARCHITECTURE = "90"

# What follows each file's kernel. `#` stands for the file's number.
EXTRAS: dict[str, str] = {
    "small": "",
    "templates": "template <class T> __global__ void fill#(T *x) { *x = 1; }\n"
    "void use#(int *x) { fill#<<<1, 1>>>(x); }",
    "heavy": "__global__ void heavy#(double *x) {\n    double v = x[threadIdx.x];\n"
    + "".join(f"    v = pow(v, x[{n}]) + sin(v) * erf(v);\n" for n in range(150))
    + "    x[threadIdx.x] = v;\n}",
    "thrust": "#include <thrust/device_ptr.h>\n#include <thrust/reduce.h>\n"
    "float sum#(float *x, int n) { thrust::device_ptr<float> p(x); return thrust::reduce(p, p + n); }",
}


class Project:
    """One set of files, with a CMake build and a crate for each of `header` and `source`."""

    def __init__(self, root: Path, kind: str, count: int) -> None:
        self.root, self.kind, self.count, self.edits = root / f"{kind}{count}", kind, count, 0
        self.target = root / "target"
        self.root.mkdir()
        for n in range(count):
            header = f"#define TILE{n} 16\nstruct Params{n} {{ float factor; int n; }};\n"
            header += f"__global__ void scale{n}(float *x, Params{n} p);\nint host{n}(int x);\n"
            (self.root / f"k{n}.h").write_text(header)
        self.edit(count)

        files = " ".join(f"k{n}.cu" for n in range(count))
        calls = [f"host{n}(1)" for n in range(count)]
        includes = "".join(f"int host{n}(int);\n" for n in range(count))
        (self.root / "main.cpp").write_text(f"{includes}int main() {{ return {' + '.join(calls)}; }}\n")
        (self.root / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\nadd_executable(p main.cpp {files})\n"
        )
        nvcc = next(Path(os.environ["CUDA_PATH"]).glob("**/bin/nvcc"))
        # pip's toolkit has `lib`, where nvcc looks in `lib64`.
        os.environ["LIBRARY_PATH"] = str(nvcc.parent.parent / "lib")
        self.run("cmake", "-GNinja", "-Bninja", "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_CUDA_COMPILER={nvcc}")

        for way, call in [("header", '.file("../k#.cu").header("../k#.h")'), ("source", '.source("../k#.cu")')]:
            crate = self.root / way
            (crate / "src").mkdir(parents=True)
            shutil.copy(REPOSITORY / "Cargo.lock", crate)
            (crate / "Cargo.toml").write_text(
                f'package = {{ name = "{self.root.name}_{way}", edition = "2024" }}\n'
                f"dependencies.cuda-sys.path = {json.dumps(str(REPOSITORY / 'cuda-sys'))}\n"
                f"build-dependencies.cuda-sys-build.path = {json.dumps(str(REPOSITORY / 'cuda-sys-build'))}\n"
            )
            chain = "".join(call.replace("#", str(n)) for n in range(count))
            (crate / "build.rs").write_text(f'fn main() {{ cuda_sys_build::Build::new(){chain}.compile("k"); }}')
            (crate / "src/main.rs").write_text(
                'include!(concat!(env!("OUT_DIR"), "/k.rs"));\n'
                f"fn main() {{ std::process::exit(unsafe {{ {' + '.join(calls)} }}) }}"
            )

    def edit(self, count: int) -> None:
        """Changes a kernel's body in the first `count` files."""
        self.edits += 1
        for n in range(count):
            text = f'#include "k#.h"\nint host#(int x) {{ return x; }}\n{EXTRAS[self.kind]}\n'
            text += f"__global__ void scale#(float *x, Params# p) {{ x[threadIdx.x] *= p.factor + {self.edits}; }}\n"
            text = text.replace("#include", "@").replace("#", str(n)).replace("@", "#include")
            (self.root / f"k{n}.cu").write_text(text)

    def run(self, *command: str) -> tuple[float, float]:
        """The seconds, and the MiB of the largest process."""
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=self.root, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"error: {' '.join(command)} failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1024

    def cargo(self, way: str) -> list[str]:
        manifest = f"--manifest-path={way}/Cargo.toml"
        return ["cargo", "build", "--quiet", f"-j{JOBS}", manifest, f"--target-dir={self.target}"]

    def build(self, way: str) -> tuple[float, float]:
        return self.run(*(["ninja", "-Cninja", f"-j{JOBS}"] if way == "ninja" else self.cargo(way)))

    def warm(self, ways: list[str]) -> None:
        """Builds the dependencies and the build scripts, which then stop at a missing file."""
        (self.root / "k0.cu").unlink()
        for way in ways:
            subprocess.run(self.cargo(way), cwd=self.root, stderr=subprocess.DEVNULL, check=False)

    def forget(self) -> None:
        """Removes every object and all that the build script remembers, but not the script."""
        self.edit(self.count)
        self.run("ninja", "-Cninja", "clean")
        for folder in self.target.glob(f"debug/build/{self.root.name}_*/out/k.objects"):
            shutil.rmtree(folder)


WAYS = ["ninja", "header", "source"]


def row(project: Project, work: str, prepare: Callable[[], None], rounds: int) -> None:
    times: dict[str, list[float]] = {way: [] for way in WAYS}
    for turn in range(rounds):
        prepare()
        for way in WAYS[turn % 3 :] + WAYS[: turn % 3]:
            times[way].append(project.build(way)[0])
    ratios = [statistics.median(a / b for a, b in zip(times[way], times["ninja"])) for way in WAYS[1:]]
    cells = " | ".join(f"{ratio:.2f} ×" for ratio in ratios)
    print(f"| {project.kind} | {work} | {statistics.median(times['ninja']):.2f} s | {cells} |", flush=True)


def compare(root: Path, kind: str) -> None:
    project = Project(root, kind, 8)
    project.warm(WAYS[1:])
    row(project, "all eight, first build", project.forget, 3 if kind == "small" else 1)
    if kind == "small":
        row(project, "all eight edited", lambda: project.edit(8), 7)
    row(project, "one edited", lambda: project.edit(1), 7 if kind == "small" else 3)


def scale(root: Path) -> None:
    for count in [10, 80]:
        project = Project(root, "small", count)
        project.warm(["source"])
        project.forget()
        seconds, memory = project.build("source")
        project.edit(1)
        edit = project.build("source")[0]
        print(f"{count} files: {seconds:.1f} s, {memory:.0f} MiB; one edited: {edit:.2f} s", flush=True)


def main(parts: list[str]) -> None:
    if "CUDA_PATH" not in os.environ or not set(parts) <= {*EXTRAS, "many"}:
        sys.exit(__doc__)
    os.environ["CUDAARCHS"] = ARCHITECTURE
    with tempfile.TemporaryDirectory() as root:
        print("| Files | Work | Ninja | `header` | `source` |\n|---|---|--:|--:|--:|", flush=True)
        for part in parts or [*EXTRAS, "many"]:
            scale(Path(root)) if part == "many" else compare(Path(root), part)


if __name__ == "__main__":
    main(sys.argv[1:])
