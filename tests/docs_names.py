"""Checks that every qualified name, header, flag, link and anchor in the README and docs/ exists.

It also checks the other way round: that the reference has an entry for every public operation and every public concept.
It reads the source as text, so it finds a name that was renamed, moved or removed, but not a wrong signature.
Usage: docs_names.py SOURCE_FOLDER
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

# Names in these namespaces, and flags after these commands, belong to other projects.
OTHER_NAMESPACES = {"std", "Eigen", "Eigen3", "xt", "nlohmann", "nlohmann_json", "CLI", "CLI11", "torch", "thrust"}
OTHER_NAMESPACES |= {"cub", "CUDA", "Threads", "boost", "raft", "testing", "benchmark"}
OTHER_COMMANDS = re.compile(
    r"(?<![\w-])(cmake|ctest|ninja|git|pip|apt-get|micromamba|nvcc|g\+\+|clang\+\+|ffmpeg|ffprobe|valgrind|perf"
    r"|dev (test|configure))\s[^|;&\n]*|--(gtest|benchmark)_\w+|--help|CXXFLAGS=\S+"
)

# The C++ tests are left out, since they also name what must be refused.
SOURCE_FOLDERS = ("include", "examples", "benchmarks", "cmake", "tests/reference", "tests/cuda", "tests/package")
SOURCE_SUFFIXES = {".hpp", ".cpp", ".cu", ".in", ".cmake", ".txt", ".py", ""}

FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9_-]*")
QUALIFIED = re.compile(r"(?<![\w:>])[A-Za-z_]\w*(?:::[A-Za-z_]\w*)+")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|(?:src|href)=\"([^\"]+)\"", re.MULTILINE)
COMMENT_OR_STRING = re.compile(r"//[^\n]*|/\*.*?\*/|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])'", re.DOTALL)
SCOPE = re.compile(r"\b(?:namespace|struct|class|enum(?: class)?|using|concept) +(?:\[\[\w+\]\] +)?([\w:]+)")
BRACE = re.compile(r"\bnamespace +([\w:]+) *\{|[{}]")
CONCEPT = re.compile(r"\bconcept +(\w+) *=")
OPERATION = re.compile(r"(\w+)\([^(),]*& *ctx\b")  # a function that takes a context first


class Source:
    """The names and flags that the source holds."""

    def __init__(self, root: Path) -> None:
        self.members: dict[str, set[str]] = defaultdict(set)  # of each namespace or type
        self.flags: set[str] = set()
        files = [root / "dev", *(file for folder in SOURCE_FOLDERS for file in (root / folder).rglob("*"))]
        for file in files:
            if file.is_file() and file.suffix in SOURCE_SUFFIXES:
                self.add(file.read_text(), is_cpp=file.suffix in (".hpp", ".cpp", ".cu"))

    def add(self, text: str, is_cpp: bool) -> None:
        code = text
        if is_cpp:
            text = COMMENT_OR_STRING.sub(lambda found: found[0] if found[0][0] == '"' else " ", text)
            code = COMMENT_OR_STRING.sub(" ", text)
            # Whatever a file names without a qualifier may be a member of any scope that the file declares.
            unqualified = set(re.findall(r"(?<![\w.:])[A-Za-z_]\w*", code))
            for scope in SCOPE.findall(code):
                self.members[scope.split("::")[-1]] |= unqualified
            # A setting's key is also a flag.
            self.flags.update(f"--{key}" for key in re.findall(r"\"([a-z][a-z0-9_-]*)\"", text))
        self.flags.update(FLAG.findall(text))
        for name in QUALIFIED.findall(code):
            for scope, member in pairwise(name.split("::")):
                self.members[scope].add(member)

    def has_name(self, name: str) -> bool:
        parts = name.split("::")
        if parts[0] in OTHER_NAMESPACES:
            return True
        if parts[0][0].isupper():  # a template parameter, as in B::scalar
            return any(parts[-1] in members for members in self.members.values())
        return all(member in self.members.get(scope, ()) for scope, member in pairwise(parts))

    def has_flag(self, flag: str) -> bool:
        return flag in self.flags or flag.replace("--no-", "--", 1) in self.flags


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives a page's headings, and those written out in HTML."""
    text = FENCED.sub("", page.read_text())
    found = set(re.findall(r"<a (?:name|id)=\"([^\"]+)\"", text))
    for heading in re.findall(r"^#+ +(.*?) *$", text, re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", re.sub(r"\]\([^)]*\)", "", heading).lower()).replace(" ", "-")
        anchor, repeat = slug, 0
        while anchor in found:
            repeat += 1
            anchor = f"{slug}-{repeat}"
        found.add(anchor)
    return found


def missing(root: Path, source: Source, page: Path) -> Iterator[tuple[str, str]]:
    """Yields the kind and the text of each thing that the page names and the tree lacks."""
    text = page.read_text()
    prose = FENCED.sub("", text)
    spans = SPAN.findall(prose)
    commands = [body.replace("\\\n", " ") for language, body in FENCED.findall(text) if language in ("sh", "bash")]

    for header in re.findall(r"<(anomlet/[\w/]+\.\w+)>", text):
        if not (root / "include" / header).is_file():
            yield "header", header
    for span in spans:
        without_arguments = re.sub(r"<[^<>]*>(?=::)", "", span)
        yield from (("name", name) for name in QUALIFIED.findall(without_arguments) if not source.has_name(name))
    for command in spans + commands:
        yield from (
            ("flag", flag) for flag in FLAG.findall(OTHER_COMMANDS.sub("", command)) if not source.has_flag(flag)
        )
    for groups in LINK.findall(SPAN.sub("code", prose)):
        link = "".join(groups)
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield "file", link
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield "anchor", link


def public_declarations(header: Path) -> Iterator[tuple[str, str]]:
    """Yields each stretch of a header's code that is directly in a public namespace, with that namespace's prefix."""
    code = COMMENT_OR_STRING.sub(" ", header.read_text())
    scopes: list[str] = []  # empty for a brace that opens no namespace
    start = 0
    for brace in BRACE.finditer(code):
        prefix = "".join(f"{scope}::" for scope in scopes)
        if all(scopes) and "detail::" not in prefix:
            yield prefix.removeprefix("anomlet::"), code[start : brace.start()]
        if brace[0] == "}":
            scopes.pop()
        else:
            scopes.append(brace[1] or "")
        start = brace.end()


def unlisted(root: Path) -> Iterator[str]:
    """Yields a complaint for each public operation and concept that the reference leaves out."""
    operations: set[str] = set()
    concepts: set[str] = set()
    library = root / "include/anomlet"
    for header in library.rglob("*.hpp"):
        if "detail" in header.relative_to(library).parts:
            continue
        for prefix, code in public_declarations(header):
            concepts.update(prefix + name for name in CONCEPT.findall(code))
            if prefix == "ops::":
                operations.update(prefix + name for name in OPERATION.findall(code))
    if not operations or not concepts:
        yield "include/anomlet: no operations or no concepts were found"

    reference = root / "docs/reference"
    signatures = re.findall(r"`(ops::\w+)(?:<\w+>)?\(ctx\b", (reference / "operations.md").read_text())
    for name in sorted(operations.difference(signatures)):
        yield f"docs/reference/operations.md: it gives no signature `{name}(ctx, ...)`"
    concept_pages = "".join(page.read_text() for page in reference.glob("concepts*.md"))
    for name in sorted(concepts.difference(re.findall(r"^#+ `([\w:]+)`$", concept_pages, re.MULTILINE))):
        yield f"docs/reference/concepts*.md: there is no heading for the concept `{name}`"


def main(root: Path) -> int:
    source = Source(root)
    pages = [root / "README.md", *sorted((root / "docs").rglob("*.md"))]
    problems = 0
    for page in pages:
        text = page.read_text()
        for kind, name in dict.fromkeys(missing(root, source, page)):
            line = text.count("\n", 0, max(text.find(name), 0)) + 1
            print(f"{page.relative_to(root)}:{line}: there is no {kind} {name}")
            problems += 1
    for complaint in unlisted(root):
        print(complaint)
        problems += 1
    print(f"{len(pages)} pages, {problems} problems")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
