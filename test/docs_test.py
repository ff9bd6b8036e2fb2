"""Runs the commands and code that the docs show: docs_test.py BUILD

A command is a line of a code block that runs warpbank. It must not end in an error, and after a
`$ ` it must print the lines below it, where `...` stands for anything. A make command must name
real targets. C must compile, run and print what its `// prints:` comments say.
"""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = pathlib.Path(sys.argv[1]).resolve()
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```|(?<=\n\n)((?:    [^\n]*\n|\n(?=    ))+)", re.M | re.S)
COMMAND = re.compile(r"(\$ .*|((echo|printf|cat) .*\|\s*)?(build/)?warpbank [a-z-].*)", re.S)
SYNOPSIS = re.compile(r"\b(PATTERN|OPTIONS)\b")
ANSWERS = (0, 1, 3)  # done, failed and undecided; 2 is an error

# What a fragment of C may take for granted.
FRAGMENT = """#include <stdio.h>
#include <warpbank_assert.h>
#include <warpbank_gpu.h>
int main(void) {
  const wb_arch *arch = wb_arch_find("sm_90");
  wb_request request = {.mask = 1, .width = 4};
  wb_cost cost;
  wb_error error;
  {\n%s}
}
"""
CHECK_MAIN = """int main(void) {
  Suite *suite = suite_create("docs");
  TCase *tests = tcase_create("docs");
  %s
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_NORMAL);
  return srunner_ntests_failed(runner) != 0;
}
"""

# A line of sh, the statuses that it may end with, and the lines that it must print.
Trial = tuple[str, tuple[int, ...], list[str]]


def code_trial(code: str) -> Trial:
    if "#include" not in code:
        code = FRAGMENT % code
    elif "main(" not in code:
        tests = re.findall(r"START_TEST\((\w+)", code)
        code += CHECK_MAIN % "".join(f"tcase_add_test(tests, {test});" for test in tests)
    script = (
        "cc -std=c11 -Werror -Iinclude -x c - -x none build/libwarpbank_gpu.a build/libwarpbank.a"
        f" $(pkg-config --cflags --libs check) -ldl -o shown <<'END' && ./shown\n{code}END"
    )
    return script, (0,), re.findall(r"// prints: (.*)", code)


def command_trials(block: str) -> Iterator[Trial]:
    lines = [line.strip() for line in re.split(r"(?<![|\\])\n", block)]
    for number, line in enumerate(lines):
        if line.startswith("make "):
            yield f"make -n -C '{ROOT}' {line[5:]}", (0,), []
        elif COMMAND.fullmatch(line) and not SYNOPSIS.search(line):
            below = "\n".join(["", *lines[number + 1:]]).split("\n$ ")[0].splitlines()
            yield line.removeprefix("$ "), ANSWERS, below if line.startswith("$ ") else []


def trials(page: pathlib.Path) -> Iterator[Trial]:
    for language, fenced, indented in BLOCK.findall(page.read_text()):
        if language == "c" and re.search(r"\b(wb|WB)_", fenced):
            yield code_trial(fenced)
        elif language == "cpp":
            yield f"c++ -Iinclude -fsyntax-only -x c++ - <<'END'\n{fenced}END", (0,), []
        elif language in ("", "sh", "console"):
            yield from command_trials(fenced or indented)


def furnish(folder: pathlib.Path) -> None:
    """What a reader has: the tree, and a kernel of their own."""
    for name in ["examples", "include", "test/data"]:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copytree(ROOT / "examples/kernels", folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "test/data/docs", folder, dirs_exist_ok=True)
    (folder / "build").symlink_to(BUILD)


def fault(trial: Trial, folder: str) -> str:
    script, statuses, shown = trial
    environment = {
        **os.environ,
        "PATH": f"{BUILD}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": f"{BUILD}/test/standin",  # stands in for a GPU
    }
    run = subprocess.run(
        ["sh", "-c", script], cwd=folder, env=environment, input="", text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )
    if run.returncode not in statuses:
        return f"exit status {run.returncode}:\n{run.stdout[-2000:]}"
    rest = run.stdout
    for piece in (piece.strip() for line in shown for piece in line.split("...")):
        if piece not in rest:
            return f"it does not print `{piece}`, but:\n{run.stdout[:4000]}"
        rest = rest[rest.index(piece) + len(piece):]
    return ""


def main() -> bool:
    ran = faults = 0
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]:
        with tempfile.TemporaryDirectory() as folder:
            furnish(pathlib.Path(folder))
            for trial in trials(page):
                if "nvcc" in trial[0] and not shutil.which("nvcc"):
                    print(f"skipped, with no nvcc: {trial[0]}")
                    continue
                ran += 1
                if problem := fault(trial, folder):
                    faults += 1
                    print(f"FAIL {page.relative_to(ROOT)}: {trial[0]}\n{problem}")
    print(f"{ran - faults} of the docs' {ran} commands and programs work")
    return ran > 0 and not faults


if __name__ == "__main__":
    sys.exit(not main())
