"""Runs clang-tidy, with the compiler's warnings, on every C++ source file of a build."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# These compile the same files as another back end's suite. Of identical programs, too, one is enough.
REPEATS = ("suite_cpu_double", "suite_checking_double", "suite_checking_tf32", "suite_checking_bfloat16")


def main(build: Path, jobs: int) -> int:
    files = {entry["file"] for entry in json.loads((build / "compile_commands.json").read_text())}
    wanted = sorted(file for file in files if file.endswith(".cpp") and not Path(file).stem.endswith(REPEATS))
    sources = list({(Path(file).read_text(), "suite" in file and file): file for file in wanted}.values())

    def check(source: str) -> bool:
        command = ["clang-tidy-16", "--quiet", "-p", str(build), "--extra-arg=-Wno-unknown-warning-option", source]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        clean = sum(pool.map(check, sources))
    print(f"clang-tidy: {clean} of {len(sources)} files are clean")
    return 0 if clean == len(sources) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
