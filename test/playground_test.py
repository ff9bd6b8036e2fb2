"""Uses the playground in Chromium, and holds it against the command: playground_test.py BUILD"""

import pathlib
import subprocess
import sys
import unittest
import urllib.parse

from playground_browser import Page, browser

BUILD = pathlib.Path(sys.argv.pop(1)).resolve()
KERNELS = pathlib.Path(__file__).parent.parent / "examples" / "kernels"
HOME_KEY = {"key": "Home", "code": "Home", "windowsVirtualKeyCode": 36}


def command(*words: str, source: str = "") -> str:
    run = subprocess.run([BUILD / "warpbank", *words], input=source, capture_output=True, text=True)
    return run.stdout.replace("<stdin>", "kernel.cu")


class Playground(unittest.TestCase):
    page: Page

    @classmethod
    def setUpClass(cls) -> None:
        session = browser()
        cls.page = session.__enter__()
        cls.addClassCleanup(session.__exit__, None, None, None)

    def tearDown(self) -> None:
        self.assertEqual(self.page.exceptions, [])

    def open(self, **state: str) -> None:
        self.page.open(f"{(BUILD / 'playground.html').as_uri()}#{urllib.parse.urlencode(state)}")

    def panel(self, name: str) -> str:
        self.page.wait_for("document.querySelector('#output[aria-busy=false]')")
        return str(self.page.evaluate(f"document.getElementById('{name}').textContent"))

    def type(self, field: str, text: str) -> None:
        self.page.evaluate(f"control('{field}').focus(); control('{field}').select()")
        self.page.send("Input.insertText", text=text)

    def test_report_picture_and_fix_follow_the_typing(self) -> None:
        self.open()
        pattern = ["-e", "threadIdx.x * 32 + threadIdx.y", "--block", "32,32"]
        self.assertEqual(self.panel("report"), command("analyze", *pattern))
        self.assertEqual(self.panel("fix"), command("fix", *pattern))
        self.assertIn("32-way", self.panel("picture"))
        self.type("index", "lane * 2")
        self.assertIn("is 2-way", self.panel("report"))
        self.assertNotIn("32-way", self.panel("picture"))
        self.assertEqual(self.page.evaluate("document.querySelectorAll('#picture svg').length"), 1)

    def test_the_url_holds_the_state(self) -> None:
        self.open(index="lane * 2", block="32")
        before = self.panel("report")
        self.page.evaluate("control('arch').focus()")
        self.page.send("Input.dispatchKeyEvent", type="rawKeyDown", **HOME_KEY)
        self.type("if", "lane % 3 && lane + 1 < 30")
        after = self.panel("report")
        self.assertIn("sm_10", after)
        self.assertNotEqual(after, before)
        self.page.open(self.page.evaluate("location.href"))
        self.assertEqual(self.panel("report"), after)

    def test_fields_mean_what_the_options_do(self) -> None:
        state = {"op": "ldmatrix.x4", "element": "2", "for": "k=0..3", "arch": "RTX 4090"}
        self.open(index="lane * 64 + k * 8", block="64", **state)
        options = [word for name, value in state.items() for word in (f"--{name}", value)]
        expected = command("fix", "-e", "lane * 64 + k * 8", "--block", "64", *options)
        self.assertEqual(self.panel("fix"), expected)

    def test_a_patch_can_be_applied(self) -> None:
        self.open(kind="kernel")
        self.assertIn("32-way", self.panel("report"))
        self.assertIn("@@", self.panel("diff"))
        self.page.evaluate("document.getElementById('apply').click()")
        self.assertIn("tile", self.panel("report"))
        self.assertNotIn("32-way", self.panel("report"))
        self.assertEqual(self.panel("diff"), "")

    def test_kernels_agree_with_the_command(self) -> None:
        self.open(kind="kernel")
        self.panel("report")
        for name in ["transpose", "reduce", "scan", "histogram", "matrix_loads", "records"]:
            with self.subTest(name):
                source = (KERNELS / f"{name}.cu").read_text()
                self.type("source", source)
                self.assertEqual(self.panel("report"), command("analyze", "-", source=source))

    def test_errors_are_shown_and_pass(self) -> None:
        self.open(index="lane +* 2")
        self.assertIn("^", self.panel("error"))
        self.assertEqual(self.panel("report"), "")
        self.type("index", "(" * 5000 + "lane" + ")" * 5000)
        self.assertNotIn("browser", self.panel("error"))
        self.type("index", "lane * 4")
        self.assertEqual(self.panel("error"), "")
        self.type("block", "32,-1")
        self.assertIn("`block` needs", self.panel("error"))
        self.open(arch="sm_1")
        self.assertIn("`arch` needs", self.panel("error"))

    def test_markup_stays_text(self) -> None:
        self.open(index="lane /* <b id=\"made\">é</b> & */ * 2")
        self.assertIn("2-way", self.panel("picture"))
        self.type("index", "<b id=\"made\">é</b>")
        self.assertIn("<b id=\"made\">é</b>", self.panel("error"))
        self.assertIsNone(self.page.evaluate("document.getElementById('made')"))


if __name__ == "__main__":
    unittest.main()
