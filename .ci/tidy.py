"""Runs clang-tidy, with the compiler's warnings, on all the C++ source of a build.

Most of clang-tidy's time goes on the headers, again for every file that includes them. So the programs' source files
are pasted into a few large ones first, each in a namespace of its own. CMake has already joined the tests.
"""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# These generated files hold no source of ours that another does not.
REPEATS = re.compile(r"suite_(?!checking_float32)|_cpu_float64$|(?<!^embed)_linked_models$")
# These instantiate the same templates as the tests, so only their includes are kept.
ONLY_INCLUDES = re.compile(r"(rtfm|urdmu|bn_wvad)_model_cpu")
INCLUDE = re.compile(r'#include ([<"])([^>"]+)')
# A file with any of these would mean something else inside a namespace, or after other files.
MUST_STAND_ALONE = re.compile(r"^(#(if|define)|namespace \w|template <>|extern)|operator new", re.MULTILINE)
# A file that defines a function of the library's cannot be in a namespace of its own.
DEFINES_LIBRARY_FUNCTION = re.compile(r"^[\w:<>]+ anomlet::[\w:]+\(", re.MULTILINE)


@dataclass
class Unit:
    """One run of clang-tidy."""

    file: Path
    options: list[str]
    origins: list[str] = field(default_factory=list)  # "file:line" for each line, if the file was pasted together

    def check(self) -> bool:
        command = ["clang-tidy-22", "--quiet", "--extra-arg=-Wno-unknown-warning-option", str(self.file), *self.options]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            output = result.stdout + result.stderr
            if self.origins:
                output = re.sub(re.escape(str(self.file)) + r":(\d+)", lambda at: self.origins[int(at[1]) - 1], output)
            print(output, flush=True)
        return result.returncode == 0


def paste(joined: Path, commands: dict[Path, str], config: Path) -> Unit:
    """Writes the files into `joined`. Including them would not do, since some checks look only at the main file."""
    includes: dict[str, str] = {}
    body: list[tuple[str, str]] = []
    flags: dict[str, None] = {}
    for number, (file, command) in enumerate(commands.items()):
        arguments = shlex.split(command.replace("-isystem ", "-isystem"))
        flags |= dict.fromkeys(flag for flag in arguments if re.match(r"-(D|I|W|f|m|std|isystem)", flag))
        text = file.read_text()
        code = []
        for row, line in enumerate(text.splitlines(), 1):
            if found := INCLUDE.match(line):
                beside = (file.parent / found[2]).resolve()
                includes.setdefault(f'#include "{beside}"' if beside.is_file() else line, f"{file}:{row}")
            else:
                code.append((line, f"{file}:{row}"))
        if DEFINES_LIBRARY_FUNCTION.search(text):
            body += code
        elif not ONLY_INCLUDES.fullmatch(file.stem):
            body += [(f"namespace file_{number} {{", f"{file}:1"), *code, ("}", f"{file}:1")]
    lines = [*includes.items(), *body]
    joined.write_text("".join(f"{line}\n" for line, _ in lines))
    # In a namespace, main is an ordinary function, which must return a value; and the namespace may hold only another.
    options = [f"--config-file={config}", "--checks=-modernize-concat-nested-namespaces"]
    return Unit(joined, [*options, "--", *flags, "-Wno-return-type"], [origin for _, origin in lines])


def plan(build: Path) -> list[Unit]:
    """The runs, the longest first."""
    commands = {
        Path(each["file"]): each["command"] for each in json.loads((build / "compile_commands.json").read_text())
    }
    wanted = sorted(file for file in commands if file.suffix in (".cpp", ".cxx") and not REPEATS.search(file.stem))
    distinct = {file.read_text(): file for file in wanted}  # of identical programs, one is enough

    groups: dict[str, dict[Path, str]] = {"programs": {}, "benchmarks": {}}
    alone = []
    for text, file in distinct.items():
        folders = file.relative_to(build if file.is_relative_to(build) else ROOT).parts
        if folders[0] == "tests" or MUST_STAND_ALONE.search(text):
            alone.append(file)
        else:
            is_benchmark = folders[0] == "benchmarks" and "studies" not in folders
            groups["benchmarks" if is_benchmark else "programs"][file] = commands[file]

    configs = {"programs": ROOT / ".clang-tidy", "benchmarks": ROOT / "benchmarks/.clang-tidy"}
    pasted = [paste(build / f"tidy_{name}.cpp", files, configs[name]) for name, files in groups.items() if files]
    alone.sort(key=lambda file: not re.search("unity|suite", file.stem))
    return pasted + [Unit(file, ["-p", str(build)]) for file in alone]


def main(build: Path, jobs: int) -> int:
    units = plan(build.resolve())
    with ThreadPoolExecutor(jobs) as pool:
        clean = sum(pool.map(Unit.check, units))
    print(f"clang-tidy: {clean} of {len(units)} checks are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
