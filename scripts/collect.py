"""Copies what `cargo build --message-format=json` reports into a bundle. Part of `bundle`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator

# The tracer's tests look for these programs' lines and types.
UNSTRIPPED: set[str] = {"port", "original_c", "mistakes_c", "faithful_c", "library_calls_c", "trainer", "trainer_c"}


def products(message: dict[str, Any]) -> Iterator[tuple[Path, str]]:
    """Each file to bundle, with its name there."""
    if message["reason"] == "compiler-artifact":
        target = message["target"]
        if message["executable"]:
            prefix = "test_" if target["kind"] == ["test"] else ""
            yield Path(message["executable"]), prefix + target["name"]
        elif target["crate_types"] == ["cdylib"]:
            library = Path(message["filenames"][0])
            yield library, library.name
    elif message["reason"] == "build-script-executed":
        out = Path(message["out_dir"])
        for path in [*out.glob("*_c"), *out.glob("lib/libcudart.so.*")]:
            yield path, path.name
        for name, value in message["env"]:
            if name == "CUPTI_LIBRARY":
                yield Path(value), Path(value).name


def main(bundle: Path, suffix: str) -> None:
    for line in sys.stdin:
        message = json.loads(line)
        for path, name in products(message):
            name += "" if ".so" in name else suffix
            if name.startswith("libcupti") or name in UNSTRIPPED:
                shutil.copy(path, bundle / name)
            else:
                subprocess.run(["strip", "-o", bundle / name, path], check=True)
        for name, value in message.get("env", []):
            if name == "TOOLKIT_VERSION":
                (bundle / "version").write_text(value + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
