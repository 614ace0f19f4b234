"""Types lines into real shells, presses Tab, and looks at what the line has become."""

import os
import pty
import re
import select

from manual import PROGRAM, InFolder, commands, hotfire, options

TYPED = {
    "hotfire rep": "hotfire replay",
    "hotfire --vers": "hotfire --version",
    "hotfire run broker-cra": "hotfire run broker-crash",
    "hotfire run --seeds 5 zeb": "hotfire run --seeds 5 zebra.yaml",
    "hotfire run x --fail": "hotfire run x --fail-fast",
    "hotfire run x --require no-l": "hotfire run x --require no-loss",
    "hotfire run x --require=no-l": "hotfire run x --require=no-loss",
    "hotfire run x --require order,no-l": "hotfire run x --require order,no-loss",
    "hotfire run x --set flushDiskT\tSYNC": "hotfire run x --set flushDiskType=SYNC",
    "hotfire run x --out ze\tin": "hotfire run x --out zed/in",
    "hotfire run x --seeds zeb": "hotfire run x --seeds zeb",
    "hotfire audit x --faults wi": "hotfire audit x --faults wipe-disk",
    "hotfire list inv": "hotfire list invariants",
    "hotfire node contr": "hotfire node controller",
    "hotfire ctl --port 1 power": "hotfire ctl --port 1 power-loss",
    "hotfire ctl adv": "hotfire ctl advance",
    "hotfire ctl lose-reply end-": "hotfire ctl lose-reply end-transaction",
    "hotfire ctl slow-link a,b --band": "hotfire ctl slow-link a,b --bandwidth",
}


def candidates(*words):
    return [line.split("\t")[0] for line in hotfire("__complete", *words).stdout.splitlines()[1:]]


class Completion(InFolder):
    def setUp(self):
        super().setUp()
        (self.folder / "zebra.yaml").touch()
        (self.folder / "zed").mkdir()

    def read_until(self, terminal, pattern):
        seen = ""
        while not (found := re.search(pattern, seen)):
            self.assertTrue(select.select([terminal], [], [], 60)[0], seen)
            seen += os.read(terminal, 4096).decode(errors="replace")
        return found

    def check(self, shell, setup):
        process, terminal = pty.fork()
        if process == 0:
            os.chdir(self.folder)
            path = f"{PROGRAM.parent}:{os.environ['PATH']}"
            os.execvpe(shell[0], shell, {"PATH": path, "HOME": str(self.folder), "TERM": "dumb"})
        self.addCleanup(os.waitpid, process, 0)
        self.addCleanup(os.close, terminal)
        os.write(terminal, f"{setup}; echo REA''DY\n".encode())
        self.read_until(terminal, "READY")
        for typed, expected in TYPED.items():
            # Ctrl-A and Ctrl-E make the completed line the argument of echo.
            keys = typed if "\t" in typed else f"{typed}\t"
            os.write(terminal, f"{keys}\x01echo BEG''IN \x05 END\n".encode())
            self.assertEqual(self.read_until(terminal, "BEGIN (.*?) END")[1], expected)

    def test_bash(self):
        self.check(["bash", "--norc"], "source <(hotfire completion bash)")

    def test_zsh(self):
        start = "bindkey -e; autoload compinit; "
        self.check(["zsh", "-f"], f"{start} compinit -u -D; source <(hotfire completion zsh)")

    def test_zsh_from_its_folder_of_functions(self):
        start = "bindkey -e; autoload compinit; hotfire completion zsh > _hotfire"
        self.check(["zsh", "-f"], f"{start}; fpath+=$PWD; compinit -u -D")

    def test_fish(self):
        self.check(["fish", "--no-config"], "hotfire completion fish | source")

    def test_it_offers_what_the_help_lists(self):
        self.assertEqual(candidates(""), commands())
        for command in commands():
            self.assertEqual(candidates(command, "--"), options(command))

    def test_an_unknown_shell_is_refused(self):
        done = hotfire("completion", "zhs")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("did you mean 'zsh'?", done.stderr)
