"""How a run starts, ends and treats its folder."""

import fcntl
import re
import resource
import signal
import subprocess
import unittest

from support.command import CommandTest, command_line

RUN = ("run", "case.yaml", "--out", "out")
# A search that takes long enough to be interrupted, however fast the machine.
ENDLESS = ("map={method: lbfgs, lbfgs_memory: 1, rel_tolerance: 1e-15, abs_tolerance: 1e-300}",
           "mesh.box.cells=[64, 64]", "observations.0.noise_std=1e-5")


class Runs(CommandTest):
    def start(self):
        process = subprocess.Popen(command_line(RUN, sets=ENDLESS), cwd=self.folder,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        next(line for line in process.stdout or () if "cost" in line)
        return process

    def test_help_and_version(self):
        for command in ("run", "forward", "verify", "synthesize", "mesh", "new"):
            self.assertIn(f"inverse {command} ", self.inverse("--help").stdout)
            self.assertIn(f"usage: inverse {command} ", self.inverse(command, "--help").stdout)
        self.assertIn("hypre", self.inverse("--version").stdout)

    def test_quiet_prints_nothing(self):
        done = self.inverse(*RUN, "--quiet", "--device", "serial")
        self.assertEqual(done.stdout + done.stderr, "")
        summary = self.summary()
        self.assertIs(summary["map"]["converged"], True)
        self.assertEqual(set(summary["seconds"]), {"setup", "map", "total"})
        self.assertGreater(summary["peak_memory_bytes"], 0)
        self.assertEqual({path.name for path in self.folder.glob("out/[!.]*")},
                         {"summary.json", *summary["files"]})

    def test_the_device_takes_options_and_reports_its_counters(self):
        self.inverse(*RUN, "--profile", "--device-options", "threads=1,time_kernels=true")
        summary = self.summary()
        self.assertIn("1 thread,", summary["device"])
        timed = [entry["calls"] for name, entry in summary["profile"].items() if name[:4] == "inv_"]
        # The check for a unique solution is one entry, with its few kernels inside.
        self.assertEqual(summary["profile"]["uniqueness check"]["calls"], 1)
        self.assertIn(summary["counters"]["kernels"] - sum(timed), range(1, 50))

    def test_profile_and_dry_run(self):
        done = self.inverse(*RUN, "--dry-run", sets=["mesh.refine=2"])
        self.assertIn("refine: 2", done.stdout)
        self.assertIn(f"{33**2} state", done.stdout)
        self.assertIn("map.rel_tolerance: 1e-06\n", done.stdout)
        self.assertRegex(done.stdout, r"memory: about \d+ MB")
        self.assertFalse((self.folder / "out").exists())
        done = self.inverse(*RUN, "--profile")
        self.assertIn(next(iter(self.summary()["profile"])), done.stdout)

    def expected_megabytes(self, *sets, ranks=1):
        sets = ("mesh.box.cells=[96, 96]", *sets)
        text = self.inverse(*RUN, "--dry-run", sets=sets, ranks=ranks).stdout
        parts = re.findall(r"(\d+) for (factors|stored blocks)", text)
        return {name: int(number) for number, name in parts}

    def test_a_dry_run_counts_factors_and_stored_blocks(self):
        for ranks in (1, 3):
            never, always = (self.expected_megabytes(f"solver.direct={choice}", ranks=ranks)
                             for choice in ("false", "true"))
            self.assertEqual(never["factors"], 0)
            self.assertGreater(always["factors"], 1)
        self.assertGreater(self.expected_megabytes("laplace={}")["stored blocks"], 0)
        none = self.expected_megabytes("laplace={}", "solver.hessian_memory=0")
        self.assertEqual(none["stored blocks"], 0)

    def test_a_search_that_stops_short_writes_its_summary(self):
        for ranks in (1, 3):
            summary = self.solve("run", "map.max_iterations=1", status=3, ranks=ranks)
            self.assertIs(summary["map"]["converged"], False)
            self.assertLess(summary["map"]["cost"], summary["initial"]["cost"])

    def test_nan_is_no_success(self):
        for ranks in (1, 3):
            summary = self.solve("run", "residual.1.domain=sqrt(x-0.2) * p", status=3, ranks=ranks)
            self.assertIs(summary["map"]["converged"], False)

    def test_a_singular_problem_is_named(self):
        summary = self.solve("forward", "state.u.dirichlet=null", "residual.1.domain=p", status=3)
        self.assertIn("singular", summary["error"])

    def test_max_time_stops_the_search(self):
        self.inverse(*RUN, "--max-time", 0, status=3, ranks=3)
        self.assertEqual(self.summary()["map"]["newton_iterations"], 0)

    def test_a_signal_stops_the_search(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start()
            process.send_signal(number)
            process.stdout.read()
            self.assertEqual(process.wait(), 3)
            self.assertIs(self.summary()["map"]["converged"], False)

    def test_a_killed_run_leaves_no_summary_and_no_lock(self):
        self.solve("run")
        process = self.start()
        process.kill()
        process.wait()
        self.assertFalse((self.folder / "out/summary.json").exists())
        self.solve("run")
        self.assertFalse((self.folder / "out/summary.previous.json").exists())

    def test_a_folder_takes_one_run_at_a_time(self):
        earlier = self.solve("run")
        with open(self.folder / "out/.lock", "w", encoding="utf-8") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            self.assertIn("in use by another run", self.inverse(*RUN, status=2).stderr)
        self.assertEqual(self.summary(), earlier)

    def test_a_failed_write_leaves_no_summary(self):
        self.solve("run")
        fields = (self.folder / "out/fields.vtu").read_bytes()
        done = self.inverse(*RUN, status=1, sets=["mesh.refine=3", "output.archive=false"],
                            preexec_fn=lambda:
                            resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)))
        self.assertIn("fields.vtu", done.stderr)
        self.assertFalse((self.folder / "out/summary.json").exists())
        self.assertEqual((self.folder / "out/fields.vtu").read_bytes(), fields)


if __name__ == "__main__":
    unittest.main()
