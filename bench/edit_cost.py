#!/usr/bin/env python3
"""Times `cargo build` beside plain nvcc and CMake's Ninja on the same files and flags. Needs no GPU.

Usage: CUDA_PATH=$(scripts/toolkit chosen) bench/edit_cost.py [NAME...]
       CUDA_PATH=$(scripts/toolkit chosen) bench/edit_cost.py FILE.cu [NVCC_FLAG...]

A NAME is small, templates, header2000, thrust, instances, spans, library, methods, ported or growth.
ROUNDS sets the number of rounds, which is 3. It needs cmake and ninja.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from shapes import GROWING, MARK, SHAPES, Shape

REPOSITORY = Path(__file__).resolve().parent.parent
JOBS = 2
ARCHITECTURE = "90"
ROUNDS = int(os.environ.get("ROUNDS", "3"))

# The build script leaves its own figures and those of the tools that it ran, without rustc's.
BUILD_SCRIPT = """fn main() {
    cuda_sys_build::Build::new()CALLS.compile("k");
    for file in ["stat", "status"] {
        std::fs::write(file, std::fs::read(format!("/proc/self/{file}")).unwrap()).unwrap();
    }
}"""


@dataclass
class Cost:
    """In seconds."""

    wall: float
    cpu: float


class Project:
    """A shape's files, with a CMake build and a crate for each of `Build`'s ways."""

    def __init__(self, root: Path, shape: Shape, ways: list[str]) -> None:
        self.root, self.target, self.shape, self.edits = root / shape.name, root / "target", shape, 0
        self.root.mkdir()
        self.nvcc = next(Path(os.environ["CUDA_PATH"]).glob("**/bin/nvcc"))
        # pip's toolkit has `lib`, where nvcc looks in `lib64`.
        os.environ["LIBRARY_PATH"] = str(self.nvcc.parent.parent / "lib")
        calls = [f"host{n}(1)" for n in range(len(shape.sources))]
        for way in ways:
            self.write_crate(way, " + ".join(calls))
            # This builds the dependencies and the build script, which then stops at a missing file.
            subprocess.run(self.cargo(way), cwd=self.root, stderr=subprocess.DEVNULL, check=False)
        for name, text in shape.files.items():
            (self.root / name).write_text(text)
        self.write_cmake(" + ".join(calls))

    def write_cmake(self, result: str) -> None:
        prototypes = "".join(f"int host{n}(int);\n" for n in range(len(self.shape.sources)))
        (self.root / "main.cpp").write_text(f"{self.shape.cpp}{prototypes}int main() {{ return {result}; }}\n")
        flags = " ".join(f"[==[$<$<COMPILE_LANGUAGE:CUDA>:{flag}>]==]" for flag in self.shape.flags)
        (self.root / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\n"
            f"add_executable(p main.cpp {' '.join(self.shape.sources)})\n"
            f"target_compile_options(p PRIVATE {flags})\n"
            # A user's file may need other files, which are not here.
            "target_link_options(p PRIVATE -Wl,--unresolved-symbols=ignore-all)\n"
        )
        self.run("cmake", "-GNinja", "-Bninja", "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_CUDA_COMPILER={self.nvcc}")

    def write_crate(self, way: str, result: str) -> None:
        crate = self.root / way
        (crate / "src").mkdir(parents=True)
        shutil.copy(REPOSITORY / "Cargo.lock", crate)
        (crate / "Cargo.toml").write_text(
            f'package = {{ name = "{self.root.name}_{way}", edition = "2024" }}\n'
            f"dependencies.cuda-sys.path = {json.dumps(str(REPOSITORY / 'cuda-sys'))}\n"
            f"build-dependencies.cuda-sys-build.path = {json.dumps(str(REPOSITORY / 'cuda-sys-build'))}\n"
        )
        call = '.file("../{0}.cu").header("../{0}.h")' if way == "header" else '.source("../{0}.cu")'
        calls = [call.format(Path(name).stem) for name in self.shape.sources]
        calls += [f".flag({json.dumps(flag, ensure_ascii=False)})" for flag in self.shape.flags]
        (crate / "build.rs").write_text(BUILD_SCRIPT.replace("CALLS", "".join(calls) + self.shape.calls))
        (crate / "src/main.rs").write_text(
            'include!(concat!(env!("OUT_DIR"), "/k.rs"));\n'
            f"{self.shape.rust}fn main() {{ std::process::exit(unsafe {{ {result} }}) }}"
        )

    def edit(self, count: int) -> None:
        """Changes a kernel's body in the first `count` files."""
        self.edits += 1
        for name in self.shape.sources[:count]:
            (self.root / name).write_text(self.shape.files[name].replace(MARK, str(self.edits)))

    def forget(self) -> None:
        """Removes every object and all that the build script remembers, but not the script."""
        self.edit(len(self.shape.sources))
        self.run("ninja", "-Cninja", "clean")
        for folder in self.target.glob(f"debug/build/{self.root.name}_*/out/k.objects"):
            shutil.rmtree(folder)

    def run(self, *command: str) -> Cost:
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.root, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            cost = Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)
            if status != 0:
                log.seek(0)
                sys.exit(f"{log.read()}error: {' '.join(command)} failed")
        return cost

    def cargo(self, way: str) -> list[str]:
        manifest = f"--manifest-path={way}/Cargo.toml"
        return ["cargo", "build", "--quiet", f"-j{JOBS}", manifest, f"--target-dir={self.target}"]

    def wall_time(self, way: str) -> float:
        return self.run(*(["ninja", "-Cninja", f"-j{JOBS}"] if way == "ninja" else self.cargo(way))).wall

    def cpu_time(self, way: str) -> float:
        """Of compiling alone, with no rustc and no link."""
        if way == "nvcc":
            nvcc = [str(self.nvcc), "-g", f"-arch=sm_{ARCHITECTURE}", *self.shape.flags, "-c"]
            return sum(self.run(*nvcc, name).cpu for name in self.shape.sources)
        self.run(*self.cargo(way))
        # The process's and its children's, in user and in system mode.
        ticks = (self.root / way / "stat").read_text().rsplit(")")[-1].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def whole_cpu_time(self, way: str) -> float:
        """Up to the linked program, of which rustc remembers nothing."""
        if way == "nvcc":
            folder = self.nvcc.parent.parent
            libraries = [f"-Xlinker={next(folder.glob(f'lib*/lib{name}.so*'))}" for name in self.shape.libraries]
            return self.run(str(self.nvcc), "-g", f"-arch=sm_{ARCHITECTURE}", "main.cpp", *self.shape.sources, *libraries).cpu
        for folder in self.target.glob(f"debug/incremental/{self.root.name}_*"):
            shutil.rmtree(folder)
        return self.run(*self.cargo(way)).cpu

    def script_memory(self, way: str) -> float:
        """The most that the last build script had, in MiB."""
        return int((self.root / way / "status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def row(title: str, ways: list[str], prepare: Callable[[], None], measure: Callable[[str], float]) -> None:
    """The first way is the one that the others are compared with."""
    times: dict[str, list[float]] = {way: [] for way in ways}
    for turn in range(ROUNDS):
        prepare()
        for way in ways[turn % len(ways) :] + ways[: turn % len(ways)]:
            times[way].append(measure(way))
    cells = [f"{ways[0]} {statistics.median(times[ways[0]]):.2f} s"]
    for way in ways[1:]:
        ratios = sorted(own / other for own, other in zip(times[way], times[ways[0]]))
        cells.append(f"`{way}` {statistics.median(ratios):.2f} × ({ratios[0]:.2f}–{ratios[-1]:.2f})")
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def compare(root: Path, shape: Shape) -> None:
    count = len(shape.sources)
    ways = ["source", "header"] if count > 1 else ["source"]
    project = Project(root, shape, ways)
    if count > 1:
        row(f"{shape.name} | first build, wall", ["ninja", *ways], project.forget, project.wall_time)
        row(f"{shape.name} | all edited, wall", ["ninja", *ways], lambda: project.edit(count), project.wall_time)
    elif shape.calls:
        row(f"{shape.name} | first build and link, CPU", ["nvcc", *ways], project.forget, project.whole_cpu_time)
    else:
        row(f"{shape.name} | first build, CPU", ["nvcc", *ways], project.forget, project.cpu_time)
    project.wall_time("ninja")
    row(f"{shape.name} | one edited, wall", ["ninja", *ways], lambda: project.edit(1), project.wall_time)


def growth(root: Path) -> None:
    for shape in GROWING:
        project = Project(root, Shape(f"grown_{shape.name}", shape.files), ["source"])
        project.forget()
        seconds, memory = project.cpu_time("source"), project.script_memory("source")
        project.edit(1)
        edit = project.cpu_time("source")
        print(f"| {shape.name} | first build {seconds:.1f} s, {memory:.0f} MiB | edit {edit:.1f} s |", flush=True)


def users_shape(file: Path, flags: list[str]) -> Shape:
    """A copy of the file, in which the first kernel is the one that is edited."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    text, count = re.subn(r"__global__[^;{]*\{", rf"\g<0> (void){MARK};", text, count=1)
    if count == 0:
        sys.exit(f"error: {file} defines no kernel to edit")
    # cargo and CMake run nvcc in other folders.
    flags = [f"-I{Path(flag[2:]).resolve()}" if flag.startswith("-I") else flag for flag in flags]
    files = {"k0.cu": text + "\nint host0(int x) { return x; }\n"}
    return Shape(re.sub(r"\W", "_", f"own_{file.stem}"), files, [f"-I{file.resolve().parent}", *flags])


def main(words: list[str]) -> None:
    names = [shape.name for shape in SHAPES] + ["growth"]
    has_file = bool(words) and Path(words[0]).is_file()
    if "CUDA_PATH" not in os.environ or not (has_file or set(words) <= set(names)):
        sys.exit(__doc__)
    os.environ["CUDAARCHS"] = ARCHITECTURE
    # nvcc and Ninja compile with `-g`, so the crates must too, whatever cargo's configuration says.
    os.environ["CARGO_PROFILE_DEV_DEBUG"] = "true"
    with tempfile.TemporaryDirectory() as root:
        if has_file:
            return compare(Path(root), users_shape(Path(words[0]), words[1:]))
        for name in words or names:
            growth(Path(root)) if name == "growth" else compare(Path(root), SHAPES[names.index(name)])


if __name__ == "__main__":
    main(sys.argv[1:])
